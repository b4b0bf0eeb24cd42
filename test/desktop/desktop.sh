#!/usr/bin/env bash
# A real X11 desktop for tests, on Debian or Ubuntu. Any number can run side by side.
#
#   desktop.sh install              install what is missing: needs micromamba, and root or sudo for Debian's packages
#   desktop.sh start [PORT [HOME]]  serve a desktop on 127.0.0.1:PORT (default 5000; 0 picks one) until interrupted
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
prefix=${here%/test/desktop}/.tools/desktop
debian=(xvfb openbox pcmanfm xterm x11-utils x11-xkb-utils xkb-data xclip adwaita-icon-theme fonts-dejavu-core)
conda=(python=3.12 pyautogui=0.9.54 python-xlib=0.33 pillow=12.3.0)

has_debian() { [ "$(dpkg-query -W -f '${db:Status-Status}\n' "${debian[@]}" 2>&1 | sort -u)" = installed ]; }
has_conda() { [ "$(cat "$prefix/pins" 2>/dev/null)" = "${conda[*]}" ]; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

install() {
  if ! has_debian; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${debian[@]}"
  fi
  if ! has_conda; then
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "${conda[@]}"
    echo "${conda[*]}" >"$prefix/pins"
  fi
}

start() {
  if ! has_debian || ! has_conda; then
    echo "the test desktop is not installed; run test/desktop/desktop.sh install" >&2
    exit 1
  fi
  exec env -i LANG=C.UTF-8 PATH="$here/bin:$prefix/bin:/usr/bin:/bin" python "$here/session.py" "${1:-5000}" "${@:2}"
}

case ${1-} in
install | start) "$@" ;;
*)
  sed -n '2,5s/^# \?//p' "$0" >&2
  exit 2
  ;;
esac
