#!/usr/bin/env bash
# Installs the Python that the tests and the benchmarks' baselines need, in .tools/python.
set -euo pipefail
prefix=$(cd "$(dirname "$0")/.." && pwd)/.tools/python
"$prefix/bin/python" -c 'import boto3, PIL, requests' 2>/dev/null && exit
rm -rf "$prefix"
micromamba create -y -q -p "$prefix" -c conda-forge python=3.12.15 boto3=1.43.107 pillow=12.3.0 requests=2.34.2
