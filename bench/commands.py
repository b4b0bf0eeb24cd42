"""Each command on the examples, and on inputs of an unusual size or shape."""
import json
from itertools import count
from pathlib import Path

from episode import plan, scenario
from timing import CUAPLAN, measure, medians, scratch

numbers = count()


def show(label: str, *args: str | Path, out: Path | None = None, rounds: int = 5) -> Path:
    """Prints the median of a command. With out, each round writes a new folder there, and the last is returned."""
    folders = [(out or Path()) / f"out{next(numbers)}" for _ in range(rounds)]
    fresh = iter(folders)
    print(f"{label}: {medians(lambda: measure([CUAPLAN, *args, *(['--out', next(fresh)] if out else [])]), rounds=rounds)[0]}", flush=True)
    return folders[-1]


def read(label: str, run: Path) -> None:
    show(f"verify, {label}", "verify", run)
    show(f"show, {label}", "show", run / "episode")
    show(f"report, {label}", "report", run, out=run.parent)


def main(folder: Path) -> None:
    for path in sorted(set(Path("plans").glob("*.yaml")) - {Path("plans/osworld.yaml")}):  # that one needs a checkout
        show(f"check {path}", "check", path, rounds=15)
    show("run plans/validate.yaml", "run", "plans/validate.yaml", out=folder)
    read("the six stages", show("dry run, the six stages", "run", "plans/rename-folder.yaml", "--dry-run", out=folder))

    chain = [{"uses": "command", "id": f"s{i}", "with": {"slot": 5000, "guest": ["true", f"${{{{ stages.s{i - 1}.stdout }}}}" if i else ""]},
              "expect": 'outputs.stdout == ""'} for i in range(500)]
    (folder / "long.yaml").write_text(json.dumps({"stages": chain}, indent=1))
    show("check, 500 stages", "check", folder / "long.yaml")
    show("dry run, 500 stages", "run", folder / "long.yaml", "--dry-run", out=folder)

    (folder / "tasks.jsonl").write_text("".join(json.dumps({"id": i, "instruction": "Rename it."}) + "\n" for i in range(5000)))
    show("check, 30,000 jobs", "check", "plans/vm-vs-oci.yaml", "--set", f"tasks={folder}/tasks.jsonl")

    for label, steps, settings in [("100 steps", 100, {}), ("15 steps of 2.3 MB photo-like screenshots", 15, {"screenshot_bytes": 2_300_000})]:
        command = ["run", plan(folder / "plan.yaml", "5000", max_steps=steps), "--dry-run", "--scenario", scenario(folder, steps, **settings)]
        read(label, show(f"dry run, {label}", *command, out=folder, rounds=3))


if __name__ == "__main__":
    with scratch() as scratch_folder:
        main(scratch_folder)
