#!/usr/bin/env bash
# Starts a one-node Slurm and six mock desktops, and checks what examples/slurm makes of them.
# run.sh runs this in new namespaces, with $HOME a scratch folder. All that it starts ends when it does.
set -euo pipefail

root=$1
[ $$ = 1 ] || { echo "run test/slurm/run.sh instead" >&2; exit 2; }
cd "$HOME"
trap '[ $? = 0 ] || tail -n 30 ./*.log "$out"/*.log >&2' EXIT
out="$HOME/an experiment"

ip link set lo up
ip address add 127.0.0.2/8 dev lo # With no second address, Slurm cannot resolve 127.0.0.1.

export SLURM_CONF=$HOME/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
StateSaveLocation=$HOME/state
SlurmdSpoolDir=$HOME/spool
SlurmctldPidFile=$HOME/slurmctld.pid
SlurmdPidFile=$HOME/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=localhost Default=YES
CONF
mkdir state spool
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D -N localhost >slurmd.log 2>&1 &

for port in 500{1..6}; do
  cuaplan mock --listen "127.0.0.1:$port" >"mock-$port.log" 2>&1 &
  until (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do kill -0 $! && sleep 0.1; done
done
export AWS_ENDPOINT_URL=http://127.0.0.1:5001 AWS_ACCESS_KEY_ID=made-up AWS_SECRET_ACCESS_KEY=made-up AWS_EC2_METADATA_DISABLED=true

# Submits the example, waits until the queue is empty and requires a whole report.
submit() {
  local job
  job=$("$root/examples/slurm/submit.sh" "$out" 3)
  while [ -n "$(squeue --noheader)" ]; do sleep 0.5; done
  squeue --states=all --format='%i %j %T'
  [ "$(squeue --states=all --noheader --format=%T | sort -u)" = COMPLETED ]
  cat "$out/report-$job.log"
  jq -e '[.arms[] | [.name, .passed, .not_passed, .not_measured]] | sort == [["oci", 6, 0, 0], ["vm", 6, 0, 0]]' "$out/report-$job/report.json" >/dev/null
  for run in "$out/shared" "$out"/shards/{0,1,2}; do
    cuaplan verify "$run" >>verify.log
  done
}

# The journals hold every model call.
calls() { find "$out" -path '*/episode*/journal.jsonl' -exec sha256sum {} + -o -path '*/preflight*/journal.jsonl' -exec sha256sum {} + | sort; }

submit
first=$(calls)
[ "$(wc -l <<<"$first")" = 13 ] || { echo "want 12 episodes and one preflight, not: $first" >&2; exit 1; }
[ "$(find "$out/shards" -name episode.json -exec jq -r .slot {} + | sort -u | wc -l)" = 6 ] || { echo "the shards did not use six slots" >&2; exit 1; }
submit
[ "$(calls)" = "$first" ] || { echo "submitting again repeated a call" >&2; exit 1; }
echo "ok: three shards on one preflight, their report, and a resumption that repeats nothing"
