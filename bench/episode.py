#!/usr/bin/env python3
"""CPU, memory and disk of a 40-step episode of 300 KB screenshots, beside a plain boto3 loop on the same mock."""
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

BASELINE = Path("../shared/bench/boto3_loop.py")
RUNS = 3


class Use(NamedTuple):
    cpu_seconds: float
    peak_mb: float
    disk_mb: float


def scenario(folder: Path, steps: int, **settings: int) -> Path:
    """A model that clicks at every step and writes 500 tokens."""
    turn = {"actions": [{"action": "left_click", "coordinate": [5, 500]}], "output_tokens": 500, "repeat": steps}
    path = folder / "scenario.yaml"
    path.write_text(json.dumps({"turns": [turn], **settings}))
    return path


def plan(path: Path, slot: str, proof: Path | None = None, **settings: object) -> Path:
    """An episode under these settings, after a preflight of its own or with an earlier one."""
    earlier = {"preflight": str(proof)} if proof else {}
    path.write_text(json.dumps({"name": "bench", "stages": [
        {"uses": "caller-identity"},
        {"uses": "freeze", "with": {"environment": "synthetic", "sleep_after_execution": "0s", **settings}},
        *([] if proof else [{"uses": "preflight"}]),
        {"uses": "episode", "with": {"slot": slot, "instruction": "Rename the folder.", **earlier}},
    ]}))
    return path


def dry_run(plan_file: Path, scenario_file: Path, out: Path) -> Path:
    subprocess.run([os.environ["CUAPLAN"], "run", plan_file, "--dry-run", "--scenario", scenario_file, "--out", out], check=True, capture_output=True)
    return out


@contextlib.contextmanager
def mock(scenario_file: Path) -> Iterator[str]:
    command = [os.environ["CUAPLAN"], "mock", "--scenario", str(scenario_file)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def measure(command: list[str], url: str, out: Path) -> Use:
    """Runs a command that writes into out, with made-up credentials and none of the user's AWS settings."""
    env = {"PATH": os.environ["PATH"], "HOME": str(out.parent), "AWS_ENDPOINT_URL": url, "AWS_EC2_METADATA_DISABLED": "true",
           "AWS_ACCESS_KEY_ID": "made-up", "AWS_SECRET_ACCESS_KEY": "made-up"}
    child = subprocess.Popen([*command, str(out)], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    disk = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Use(usage.ru_utime + usage.ru_stime, peak / 1e6, disk / 1e6)


def main() -> None:
    if not BASELINE.exists():
        print(f"skipped: the baseline {BASELINE} is not here")
        return
    settings = {"max_steps": 40, "image": "png", "max_request_bytes": 20_000_000}
    with tempfile.TemporaryDirectory() as name, mock(scenario(Path(name), 40, screenshot_bytes=300_000)) as url:
        folder = Path(name)
        whole = plan(folder / "whole.yaml", url, None, **settings)
        alone = plan(folder / "alone.yaml", url, folder / "0-0/preflight", **settings)
        sides = {
            "cuaplan, with its preflight": [os.environ["CUAPLAN"], "run", str(whole), "--out"],
            "cuaplan, the episode alone": [os.environ["CUAPLAN"], "run", str(alone), "--out"],
            "boto3 loop": [os.environ["PYTHON"], str(BASELINE), url, "40"],
        }
        medians = {}
        for i, (side, command) in enumerate(sides.items()):
            uses = [measure(command, url, folder / f"{i}-{run}") for run in range(RUNS)]
            medians[side] = Use(*map(statistics.median, zip(*uses)))
        assert json.loads((folder / "1-0/episode/episode.json").read_text())["steps"] == 40 and (folder / "2-0/40.png").exists()
    print(f"{'median of ' + str(RUNS):28}{'CPU s':>16}{'peak MB':>16}{'disk MB':>16}")
    for side, use in medians.items():
        print(f"{side:28}" + "".join(f"{ours:8.2f} ({theirs / ours:4.1f}x)" for ours, theirs in zip(use, medians["boto3 loop"])))


if __name__ == "__main__":
    main()
