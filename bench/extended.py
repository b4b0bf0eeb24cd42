"""The cost of extended episodes on real screenshots, and the memory of 64 slots with the mock in another process."""

import contextlib
import json
from pathlib import Path

from episode import dry_run, mock, plan, writing
from timing import CUAPLAN, scratch

SCREENS = Path("../shared/screens").resolve()
SLOTS = 64
# What OSWorld's own Claude agent pays at the least, by arithmetic on its history window at 500 output tokens a step.
OSWORLD_USD = {20: 1.60, 100: 18.79}


def scenario(folder: Path, steps: int, latency: str = "0s") -> Path:
    """A model that clicks and writes 500 tokens at each step, and says at the last that it is done."""
    click = {"actions": [{"action": "left_click", "coordinate": [5, 500]}], "output_tokens": 500, "repeat": steps - 1}
    turns = [click, {"text": "Done.", "output_tokens": 500}]
    path = folder / "scenario.yaml"
    path.write_text(json.dumps({"turns": turns, "screenshots": str(SCREENS), "latency": latency}))
    return path


def costs(folder: Path) -> None:
    for seen in ("1920x1080", "1280x720"):
        for steps, theirs in OSWORLD_USD.items():
            extended = plan(folder / "plan.yaml", "5000", protocol="extended", model_screen=seen)
            run = dry_run(extended, scenario(folder, steps), folder / f"{seen}-{steps}")
            record = json.loads((run / "episode/episode.json").read_text())
            assert record["steps"] == steps
            ours = record["cost_usd"]
            print(
                f"{steps:3} steps at {seen:9}: ${ours:.2f} in {record['conversations']} conversations, "
                f"{theirs / ours:.1f}x less than OSWorld's agent"
            )


def memory(folder: Path, name: str, steps: int, **settings: str) -> None:
    with contextlib.ExitStack() as stack:
        # A mock serves one desktop. The first also answers every call.
        script = scenario(folder, steps, latency="1s")
        urls = [stack.enter_context(mock(script)) for _ in range(SLOTS)]
        episode = {"uses": "episode", "with": {"slot": "${{ slot.url }}", "instruction": "Task ${{ matrix.task }}"}}
        stages = [
            {"uses": "caller-identity"},
            {"uses": "freeze", "with": {"environment": "synthetic", "sleep_after_execution": "0s", **settings}},
            {"uses": "preflight"},
            {
                "id": "trial",
                "matrix": {"task": list(range(SLOTS))},
                "slots": urls,
                "needs_reset": False,
                "stages": [episode],
            },
        ]
        path = folder / "slots.yaml"
        path.write_text(json.dumps({"name": "bench", "stages": stages}))
        use = writing([CUAPLAN, "run", path, "--out"], urls[0], folder / name)()
    print(f"{SLOTS} slots of {steps} steps, {name}: {use}")


def main() -> None:
    if not SCREENS.exists():
        print(f"skipped: the screenshots in {SCREENS} are not here")
        return
    with scratch() as folder:
        costs(folder)
        memory(folder, "strict", 15)
        memory(folder, "extended", 40, protocol="extended")
        memory(folder, "extended at 1280x720", 15, protocol="extended", model_screen="1280x720")


if __name__ == "__main__":
    main()
