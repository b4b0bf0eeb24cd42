#!/usr/bin/env bash
# Checks the page's JavaScript with ESLint. It installs that, and Node.js, in .tools/eslint.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=$PWD/.tools/eslint
node=nodejs=22.22.3
export PATH=$prefix/bin:$PATH
pins="$node $(cksum <scripts/eslint/package-lock.json)"
if [ "$(cat "$prefix/pins" 2>/dev/null)" != "$pins" ]; then
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$node"
  cp scripts/eslint/package*.json "$prefix"
  npm ci --prefix "$prefix" --ignore-scripts --no-audit --no-fund
  echo "$pins" >"$prefix/pins"
fi

NODE_PATH=$prefix/node_modules "$prefix/node_modules/.bin/eslint" --config scripts/eslint/config.cjs internal/report/web
