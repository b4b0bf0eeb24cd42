#!/usr/bin/env bash
# Builds static release archives and their checksums.
#
#   scripts/release.sh VERSION [OUT_DIR [OS/ARCH...]]
set -euo pipefail
version=${1:?usage: scripts/release.sh VERSION [OUT_DIR [OS/ARCH...]]}
mkdir -p "${2:-dist}"
out=$(cd "${2:-dist}" && pwd)
platforms=("${@:3}")
[ ${#platforms[@]} -gt 0 ] || platforms=(linux/amd64 linux/arm64 darwin/amd64 darwin/arm64)
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for platform in "${platforms[@]}"; do
  name=cuaplan-$version-${platform/\//-}
  mkdir "$work/$name"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath \
    -ldflags "-s -w -X github.com/cuaplan/cuaplan/pkg/cli.version=$version" -o "$work/$name/cuaplan" ./cmd/cuaplan
  cp -R README.md CHANGELOG.md docs "$work/$name"
  tar -C "$work" -czf "$out/$name.tar.gz" "$name"
  echo "$out/$name.tar.gz"
done
(cd "$out" && shasum -a 256 cuaplan-"$version"-*.tar.gz >"cuaplan-$version.sha256")
