#!/usr/bin/env bash
#SBATCH --job-name=cuaplan-shard
#SBATCH --output=shard-%a.log
#SBATCH --open-mode=append
#SBATCH --signal=B:INT@300
# Five minutes before a time limit, cuaplan is interrupted: it resets its slots and seals its folder.
set -euo pipefail

plan=$1 shards=$2 out=shards/$SLURM_ARRAY_TASK_ID

# A task that is requeued or submitted again carries on, and repeats no call.
resume=()
[ ! -d "$out" ] || resume=(--resume)
exec cuaplan run "$plan" --set shared=shared --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$out" "${resume[@]}"
