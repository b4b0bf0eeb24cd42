#!/usr/bin/env bash
#SBATCH --job-name=cuaplan-report
#SBATCH --output=report-%j.log
exec cuaplan report shards/*/ --out "report-$SLURM_JOB_ID"
