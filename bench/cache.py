"""The estimated cost of a 15-step episode with and without cache markers, by the documented rules that the mock applies."""
import json
from pathlib import Path

from episode import dry_run, plan, scenario
from timing import scratch


def cost(folder: Path, cache: bool) -> float:
    run = dry_run(plan(folder / "plan.yaml", "5000", cache=cache), scenario(folder, 15), folder / str(cache))
    return float(json.loads((run / "episode/episode.json").read_text())["cost_usd"])


if __name__ == "__main__":
    with scratch() as scratch_folder:
        cached, uncached = cost(scratch_folder, True), cost(scratch_folder, False)
    print(f"cache: true ${cached:.3f}, cache: false ${uncached:.3f}, {uncached / cached:.2f}x less")
