"""Starts a desktop and its guest server, and ends all of it together. desktop.sh runs this."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import guest

HERE = Path(__file__).parent


def start_display() -> "subprocess.Popen[bytes]":
    # -displayfd picks a free display and names it once it is ready. -r turns off auto-repeat,
    # with which a busy machine would turn one key press into several.
    xvfb = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset", "-r"],
        stdout=subprocess.PIPE,
    )
    assert xvfb.stdout
    os.environ["DISPLAY"] = f":{int(xvfb.stdout.readline())}"
    return xvfb


def start_programs(home: Path) -> None:
    openbox = subprocess.Popen(["openbox", "--sm-disable", "--config-file", HERE / "config/openbox.xml", "--startup", "touch .openbox-ready"])
    while not (home / ".openbox-ready").exists():
        if openbox.poll() is not None:
            sys.exit("the window manager did not start")
        time.sleep(0.01)
    subprocess.run(["reset-desktop", "drafts"], check=True)
    subprocess.Popen(["xterm", "-title", "Terminal", "-fa", "DejaVu Sans Mono", "-fs", "9", "-geometry", "60x16+1300+600", "-e", "sh"])


def serve(port: int, home: Path) -> None:
    (home / ".Xauthority").touch()
    os.chdir(home)
    os.environ.update(HOME=str(home), XDG_RUNTIME_DIR=str(home), NO_AT_BRIDGE="1", DBUS_SESSION_BUS_ADDRESS="disabled:")
    server = guest.listen(port)
    xvfb = start_display()
    try:
        start_programs(home)
        guest.settle()
        url = f"http://127.0.0.1:{server.server_port}"
        (home / ".url").write_text(url + "\n")
        print(url, flush=True)
        server.serve_forever()
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.killpg(0, signal.SIGTERM)
        xvfb.wait()


def main(port: str, home: str = "") -> None:
    # The desktop is one process group: that is how it is watched and ended.
    if os.getpgrp() != os.getpid():
        os.setpgrp()
    for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit())
    with contextlib.nullcontext(home) if home else tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        serve(int(port), Path(folder).resolve())


if __name__ == "__main__":
    main(*sys.argv[1:])
