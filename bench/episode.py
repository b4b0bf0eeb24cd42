"""CPU, memory and disk of a 40-step episode of 300 KB screenshots, beside a plain boto3 loop on the same mock."""
import contextlib
import json
import os
import subprocess
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from timing import CUAPLAN, Use, measure, medians, scratch

BASELINE = Path("bench/baselines/boto3_loop.py")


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
    subprocess.run([CUAPLAN, "run", plan_file, "--dry-run", "--scenario", scenario_file, "--out", out], check=True, capture_output=True)
    return out


@contextlib.contextmanager
def mock(scenario_file: Path) -> Iterator[str]:
    command = [CUAPLAN, "mock", "--scenario", str(scenario_file)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def writing(command: list[str | Path], url: str, under: Path) -> Callable[[], Use]:
    """Runs a command with a new folder under/N as its last argument, made-up credentials and none of the user's AWS settings."""
    env = {"PATH": os.environ["PATH"], "HOME": str(under), "AWS_ENDPOINT_URL": url, "AWS_EC2_METADATA_DISABLED": "true",
           "AWS_ACCESS_KEY_ID": "made-up", "AWS_SECRET_ACCESS_KEY": "made-up"}
    outs = (under / str(n) for n in count())
    return lambda: measure([*command, next(outs)], env=env)


def main() -> None:
    settings = {"max_steps": 40, "image": "png", "max_request_bytes": 20_000_000}
    with scratch() as folder, mock(scenario(folder, 40, screenshot_bytes=300_000)) as url:
        commands: dict[str, list[str | Path]] = {
            "with its preflight": [CUAPLAN, "run", plan(folder / "whole.yaml", url, None, **settings), "--out"],
            "episode alone": [CUAPLAN, "run", plan(folder / "alone.yaml", url, folder / "with its preflight/0/preflight", **settings), "--out"],
            "boto3 loop": [os.environ["PYTHON"], BASELINE, url, "40"],
        }
        uses = medians(*(writing(command, url, folder / side) for side, command in commands.items()))
        assert json.loads((folder / "episode alone/0/episode/episode.json").read_text())["steps"] == 40 and (folder / "boto3 loop/0/40.png").exists()
        disks = [sum(file.stat().st_size for file in (folder / side / "0").rglob("*") if file.is_file()) / 1e6 for side in commands]
    rows = [(use.cpu_seconds, use.megabytes, disk) for use, disk in zip(uses, disks)]
    print(f"{'':20}{'CPU s':>16}{'peak MB':>16}{'disk MB':>16}")
    for side, row in zip(commands, rows):
        print(f"{side:20}" + "".join(f"{ours:8.2f} ({theirs / ours:4.1f}x)" for ours, theirs in zip(row, rows[-1])))


if __name__ == "__main__":
    main()
