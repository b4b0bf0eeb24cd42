#!/usr/bin/env bash
# Installs cuaplan outside the checkout, from a release archive and from a git URL, and tries each.
set -euo pipefail
repo=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export AWS_EC2_METADATA_DISABLED=true

try() {
  cd "$(mktemp -d "$work/user.XXXXXX")"
  "$1" init
  "$1" run plans/rename-folder.yaml --dry-run --out run
  "$1" verify run
  "$1" run plans/validate.yaml
}

platform=$(go env GOOS)-$(go env GOARCH)
"$repo/scripts/release.sh" v0.0.0-test "$work/dist" "${platform/-//}"
(cd "$work/dist" && shasum -a 256 -c ./*.sha256 && tar -xzf ./*.tar.gz)
released=$work/dist/cuaplan-v0.0.0-test-$platform/cuaplan
[ "$("$released" --version)" = "cuaplan version v0.0.0-test" ]
try "$released"

git clone -q "file://$repo" "$work/clone"
(cd "$work/clone" && GOBIN=$work/bin go install ./cmd/cuaplan)
rm -rf "$work/clone"
try "$work/bin/cuaplan"
