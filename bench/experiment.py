"""How busy 32 slots stay with a model that takes a second, and how a dry run grows from 1,000 to 10,000 jobs."""
import contextlib
import json
import os
import sys
from pathlib import Path

from episode import mock
from timing import CUAPLAN, measure, scratch

SLOTS = 32
CALLS_PER_JOB = 5


def run(folder: Path, tasks: int, urls: list[str], *more: str) -> list[str]:
    """The command for the example experiment, with this many tasks on two arms."""
    (folder / "tasks.jsonl").write_text("".join(json.dumps({"id": f"t{i}", "instruction": f"Task {i}: rename drafts to final."}) + "\n" for i in range(tasks)))
    slots = [{"arm": ("vm", "oci")[i % 2], "url": url} for i, url in enumerate(urls)]
    return [CUAPLAN, "run", "plans/vm-vs-oci.yaml", "--out", str(folder / "run"), "--set", f"tasks={folder}/tasks.jsonl",
            "--set", "repeat=1", "--set", "budget=1000000", "--set", f"slots={json.dumps(slots)}", *more]


def busy(folder: Path) -> None:
    """Each slot is a mock of its own, on the same cores, and every record is flushed as in a real run."""
    jobs = SLOTS * 6
    (folder / "slow.yaml").write_text("latency: 1s\n")
    restless = folder / "plan.yaml"
    restless.write_text(Path("plans/vm-vs-oci.yaml").read_text().replace("environment: synthetic", "environment: synthetic\n      sleep_after_execution: 0s"))
    with contextlib.ExitStack() as stack:
        command = run(folder, jobs // 2, [stack.enter_context(mock(folder / "slow.yaml")) for _ in range(SLOTS)], "--mock-model", "--scenario", str(folder / "slow.yaml"))
        measure([*command[:2], restless, *command[3:]])
    seconds = json.loads((folder / "run/run.json").read_text())["stages"][-1]["seconds"]
    print(f"{SLOTS} slots, {jobs} jobs of {CALLS_PER_JOB} one-second calls: {seconds:.1f} s, waiting on the model {jobs * CALLS_PER_JOB / SLOTS / seconds:.0%} of the time")


def growth(folder: Path, jobs: int) -> None:
    command, out = run(folder, jobs // 2, [str(port) for port in range(5001, 5009)], "--dry-run"), str(folder / "run")
    first = measure(command)
    os.sync()  # or writing it out would slow what follows
    print(f"{jobs:,} jobs: dry run {first}, {first.seconds / jobs * 1000:.1f} ms a job; resumed when finished {measure([*command, '--resume'])}; "
          f"verify {measure([CUAPLAN, 'verify', out])}; report {measure([CUAPLAN, 'report', out, '--out', str(folder / 'report')])}; "
          f"sha256sum -c {measure(['sha256sum', '-c', 'SHA256SUMS'], cwd=out)}", flush=True)


if __name__ == "__main__":
    with scratch() as folder:
        busy(folder)
    for count in [int(argument) for argument in sys.argv[1:]] or [1000, 10_000]:
        with scratch() as folder:
            growth(folder, count)
