#!/usr/bin/env bash
# Runs every benchmark beside its baseline, or those that are named: bench/all.sh validate episode
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/python.sh
export CUAPLAN=$PWD/.tools/cuaplan PYTHON=$PWD/.tools/python/bin/python PYTHONDONTWRITEBYTECODE=1 AWS_EC2_METADATA_DISABLED=true
CGO_ENABLED=0 go build -o "$CUAPLAN" ./cmd/cuaplan
[ $# -gt 0 ] || set -- validate episode cache extended verify commands api report experiment
for name; do
  printf '\n== %s\n' "$name"
  case $name in
  api) go test -run "^$" -bench . ./bench ;;
  report) go test -v -run "^$" -bench . -benchtime 5x ./test/browser ;;
  *) "$PYTHON" "bench/$name.py" ;;
  esac
done
