#!/usr/bin/env bash
# submit.sh OUT SHARDS: runs the preflight here, queues the shards as an array, and queues the report after them.
# Prints the report's job id. Run it again with the same arguments to resume.
# Every node must see OUT and this folder, and have cuaplan on its PATH. SBATCH_PARTITION and the like apply.
set -euo pipefail

[[ $# = 2 && $2 =~ ^[1-9][0-9]*$ ]] || { echo "usage: submit.sh OUT SHARDS" >&2; exit 2; }
here=$(cd "$(dirname "$0")" && pwd)
shards=$2
mkdir -p "$1"
cd "$1"

# A preflight that passed is reused, not paid for again.
resume=()
[ ! -d shared ] || resume=(--resume)
cuaplan run "$here/preflight.yaml" --out shared "${resume[@]}" >&2

array=$(sbatch --parsable --array="0-$((shards - 1))" "$here/shard.sbatch" "$here/experiment.yaml" "$shards")
# afterany: a shard that did not pass still has results, and the report says which are missing.
sbatch --parsable --dependency="afterany:${array%%;*}" "$here/report.sbatch"
