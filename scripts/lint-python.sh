#!/usr/bin/env bash
# Checks the Python files listed here with ruff and mypy, which it installs in .tools/python-lint. List each new file.
set -euo pipefail
cd "$(dirname "$0")/.."

programs=(
  bench/baselines/*.py
  bench/extended.py
  bench/large_bundle.py
  internal/guest/*.py
  plans/osworld_adapter.py
)
# Tests get ruff alone.
tests=(
  test/desktop/release.py
  test/osworld/testdata/desktop_env/desktop_env.py
)

prefix=$PWD/.tools/python-lint
pins=(python=3.11 ruff=0.16.9 mypy=2.3.0)
if [ "$(cat "$prefix/pins" 2>/dev/null)" != "${pins[*]}" ]; then
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "${pins[@]}"
  echo "${pins[*]}" >"$prefix/pins"
fi

"$prefix/bin/ruff" check --no-cache "${programs[@]}" "${tests[@]}"
"$prefix/bin/ruff" format --no-cache --diff "${programs[@]}" "${tests[@]}"
"$prefix/bin/mypy" --cache-dir "$prefix/cache" "${programs[@]}"
