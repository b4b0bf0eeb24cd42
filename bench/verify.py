#!/usr/bin/env python3
"""The time of `cuaplan verify` beside `sha256sum -c`, on runs with 300 KB screenshots."""
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
from episode import dry_run, plan, scenario  # noqa: E402


def seconds(command: list[str], run: Path) -> float:
    times = []
    for _ in range(9):
        started = time.perf_counter()
        subprocess.run(command, cwd=run, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def compare(episodes: int, steps: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file = plan(folder / "plan.yaml", "5000", max_steps=steps, image="png", max_request_bytes=20_000_000)
        content = json.loads(file.read_text())
        content["stages"][-1] = {"id": "trial", "repeat": episodes, "stages": [content["stages"][-1]]}
        file.write_text(json.dumps(content))
        run = dry_run(file, scenario(folder, steps, screenshot_bytes=300_000), folder / "run")
        ours = seconds([os.path.abspath(os.environ["CUAPLAN"]), "verify", "."], run)
        theirs = seconds(["sha256sum", "-c", "SHA256SUMS"], run)
    print(f"{episodes} x {steps} steps: verify {ours:.3f} s, sha256sum -c {theirs:.3f} s, {ours / theirs:.2f}x as long")


if __name__ == "__main__":
    compare(1, 40)
    compare(20, 15)
