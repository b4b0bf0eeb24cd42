#!/usr/bin/env bash
# Runs examples/slurm on a real one-node Slurm, on Debian or Ubuntu. Needs root or sudo, and installs Slurm if it is missing.
# Slurm runs with no authentication, so it lives in network and process namespaces of its own and ends with them.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
trap '"${as_root[@]}" rm -rf "$scratch"' EXIT

"${as_root[@]}" "$root/test/slurm/install.sh"
if [ -n "${CUAPLAN-}" ]; then
  cp "$CUAPLAN" "$scratch/cuaplan"
else
  go build -C "$root" -o "$scratch/cuaplan" ./cmd/cuaplan
fi
"${as_root[@]}" env -i PATH="$scratch:/usr/sbin:/usr/bin:/sbin:/bin" HOME="$scratch" \
  timeout 600 unshare --net --pid --fork --kill-child --mount-proc "$root/test/slurm/cluster.sh" "$root"
