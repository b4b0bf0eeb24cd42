#!/usr/bin/env bash
# Installs Slurm from the system's packages without starting any of their daemons. run.sh runs this as root.
set -euo pipefail

packages=(slurmctld slurmd slurm-client iproute2 jq)
[ "$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>&1 | sort -u)" != installed ] || exit 0

# A package asks this program before it starts a daemon, and 101 means no.
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
  trap 'rm $policy' EXIT
  printf '#!/bin/sh\nexit 101\n' >$policy
  chmod +x $policy
fi
for daemon in munge slurmctld slurmd; do
  answer=0
  $policy $daemon start || answer=$?
  [ $answer = 101 ] || { echo "$policy would let $daemon start; install ${packages[*]} yourself" >&2; exit 1; }
done

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${packages[@]}"
