#!/usr/bin/env python3
"""The estimated cost of a 15-step episode with and without cache markers, by the documented rules that the mock applies."""
import json
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
from episode import dry_run, plan, scenario  # noqa: E402


def cost(folder: Path, cache: bool) -> float:
    run = dry_run(plan(folder / "plan.yaml", "5000", cache=cache), scenario(folder, 15), folder / str(cache))
    return float(json.loads((run / "episode/episode.json").read_text())["cost_usd"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        cached, uncached = cost(Path(name), True), cost(Path(name), False)
    print(f"cache: true ${cached:.3f}, cache: false ${uncached:.3f}, {uncached / cached:.2f}x less")
