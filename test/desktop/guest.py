"""A guest server for tests only: it runs any command for anyone on this machine.

It keeps the awkward parts of the protocol: a command that fails is still HTTP 200 and "success".
"""

import io
import json
import os
import subprocess
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from PIL import ImageGrab


def desktop_is_busy() -> bool:
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if int(process.name) != os.getpid() and os.getpgid(int(process.name)) == os.getpgrp():
                for stat in process.glob("task/*/stat"):
                    if stat.read_text().rpartition(") ")[2][0] in "RD":
                        return True
        except OSError:
            continue  # It has just exited.
    return False


def settle() -> None:
    """Waits until no program of the desktop has wanted the processor for a while.

    Unlike a fixed sleep, this takes longer on a busy machine, where they wait their turn.
    """
    deadline = time.monotonic() + 30
    quiet = 0
    while quiet < 10 and time.monotonic() < deadline:
        time.sleep(0.02)
        quiet = 0 if desktop_is_busy() else quiet + 1


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path != "/screenshot":
            return self.send_error(404)
        settle()
        png = io.BytesIO()
        ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).save(png, "PNG", compress_level=3)
        self.answer(200, "image/png", png.getvalue())

    def do_POST(self) -> None:
        # A web page cannot send this content type to another origin without asking first.
        if self.path != "/execute" or self.headers["Content-Type"] != "application/json":
            return self.send_error(404)
        command = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["command"]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=120)
            status, body = 200, {"status": "success", "output": done.stdout, "error": done.stderr, "returncode": done.returncode}
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            status, body = 500, {"status": "error", "message": str(error)}
        self.answer(status, "application/json", json.dumps(body).encode())

    def answer(self, status: int, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only errors are logged."""


def listen(port: int) -> HTTPServer:
    return HTTPServer(("127.0.0.1", port), Handler)
