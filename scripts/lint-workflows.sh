#!/usr/bin/env bash
# Checks the example workflows with actionlint, which it installs in .tools/actionlint.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/.tools/actionlint
[ -x "$prefix/bin/actionlint" ] || micromamba create -q -y -p "$prefix" --override-channels -c conda-forge actionlint=1.7.12
"$prefix/bin/actionlint" examples/github/*.yaml
