#!/usr/bin/env python3
"""`cuaplan validate` and the validation plan beside a Python script that only parses the bundle. Needs ../shared."""
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple

SHARED = Path("../shared/bench")
PARSE_ALL = "import json, pathlib, sys; [json.loads(p.read_bytes()) for d in sys.argv[1:] for p in pathlib.Path(d).glob('*.json')]"
ROUNDS = 5


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def once(command: list[str], want: int) -> Cost:
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - started
    if os.waitstatus_to_exitcode(status) != want:
        sys.exit(f"{' '.join(command[:3])} did not exit with {want}")
    return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def medians(*sides: Callable[[], Cost]) -> list[Cost]:
    """Takes the sides in turn, so that a busy spell falls on all alike."""
    rounds = [[side() for side in sides] for _ in range(ROUNDS)]
    return [Cost(*map(statistics.median, zip(*costs))) for costs in zip(*rounds)]


def main(scratch: Path) -> None:
    outs = (str(scratch / f"out{n}") for n in count())

    def cuaplan(*args: str, want: int = 0) -> Callable[[], Cost]:
        return lambda: once([os.environ["CUAPLAN"], *args, "--out", next(outs)], want)

    bundle = scratch / "bundle"
    for actions in (20_000, 200_000):
        shutil.rmtree(bundle, ignore_errors=True)
        subprocess.run([sys.executable, SHARED / "grow_bundle.py", str(actions), bundle], check=True)
        ours, plan, theirs = medians(
            cuaplan("validate", str(bundle)),
            cuaplan("run", "plans/validate.yaml", "--set", f"bundle={bundle}"),
            lambda: once([sys.executable, str(SHARED / "parse_only.py"), str(bundle)], 0))
        print(f"{actions:,} actions: validate {ours}; parse_only.py {theirs}; {theirs.seconds / ours.seconds:.1f}x as fast, "
              f"{theirs.megabytes / ours.megabytes:.1f}x less memory; the plan {plan}, {plan.seconds / ours.seconds:.2f}x the command's time")

    for table in bundle.glob("*.json"):
        subprocess.run(["sed", "-i.old", 's/"body_redacted": true/"body_redacted": false/', table], check=True)
        table.with_suffix(".json.old").unlink()
    print(f"200,000 actions, every row wrong: validate {medians(cuaplan('validate', str(bundle), want=1))[0]}")

    small = [str(shutil.copytree("fixtures/bundles/library", scratch / f"small{n}")) for n in range(1000)]
    ours, theirs = medians(cuaplan("validate", *small), lambda: once([sys.executable, "-c", PARSE_ALL, *small], 0))
    print(f"1,000 small bundles: validate, with a record on disk for each, {ours}; Python parsing them {theirs}")


if __name__ == "__main__":
    if not SHARED.is_dir():
        print(f"skipped: the baseline is in {SHARED}, which is not here")
        sys.exit()
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
