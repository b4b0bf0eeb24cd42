#!/usr/bin/env python3
"""How busy 32 slots stay with a model that takes a second, and how a dry run grows from 1,000 to 10,000 jobs."""
import json
import sys
from pathlib import Path

from timing import CUAPLAN, measure, scratch

SLOTS = 32
CALLS_PER_JOB = 5


def run(folder: Path, tasks: int, slots: int, *more: str) -> list[str]:
    """The command for the example experiment, with this many tasks on two arms."""
    (folder / "tasks.jsonl").write_text("".join(json.dumps({"id": f"t{i}", "instruction": f"Task {i}: rename drafts to final."}) + "\n" for i in range(tasks)))
    listed = [{"arm": ("vm", "oci")[i % 2], "url": 5001 + i} for i in range(slots)]
    return [CUAPLAN, "run", "plans/vm-vs-oci.yaml", "--dry-run", "--out", str(folder / "run"), "--set", f"tasks={folder}/tasks.jsonl",
            "--set", "repeat=1", "--set", "budget=1000000", "--set", f"slots={json.dumps(listed)}", *more]


def busy(folder: Path) -> None:
    jobs = SLOTS * 6
    (folder / "slow.yaml").write_text("latency: 1s\n")
    measure(run(folder, jobs // 2, SLOTS, "--scenario", str(folder / "slow.yaml")))
    seconds = json.loads((folder / "run/run.json").read_text())["stages"][-1]["seconds"]
    print(f"{SLOTS} slots, {jobs} jobs of {CALLS_PER_JOB} one-second calls: {seconds:.1f} s, waiting on the model {jobs * CALLS_PER_JOB / SLOTS / seconds:.0%} of the time")


def growth(folder: Path, jobs: int) -> None:
    command, out = run(folder, jobs // 2, 8), str(folder / "run")
    first = measure(command)
    print(f"{jobs:,} jobs: dry run {first}, {first.seconds / jobs * 1000:.1f} ms a job; resumed when finished {measure([*command, '--resume'])}; "
          f"verify {measure([CUAPLAN, 'verify', out])}; report {measure([CUAPLAN, 'report', out, '--out', str(folder / 'report')])}; "
          f"sha256sum -c {measure(['sha256sum', '-c', 'SHA256SUMS'], cwd=out)}", flush=True)


if __name__ == "__main__":
    with scratch() as folder:
        busy(folder)
    for count in [int(argument) for argument in sys.argv[1:]] or [1000, 10_000]:
        with scratch() as folder:
            growth(folder, count)
