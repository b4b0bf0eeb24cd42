"""The time of `cuaplan verify` beside `sha256sum -c`, on runs with 300 KB screenshots."""
import json

from episode import dry_run, plan, scenario
from timing import CUAPLAN, measure, medians, scratch


def compare(episodes: int, steps: int) -> None:
    with scratch() as folder:
        file = plan(folder / "plan.yaml", "5000", max_steps=steps, image="png", max_request_bytes=20_000_000)
        content = json.loads(file.read_text())
        content["stages"][-1] = {"id": "trial", "repeat": episodes, "stages": [content["stages"][-1]]}
        file.write_text(json.dumps(content))
        run = dry_run(file, scenario(folder, steps, screenshot_bytes=300_000), folder / "run")
        ours, theirs = medians(lambda: measure([CUAPLAN, "verify", run]), lambda: measure(["sha256sum", "-c", "SHA256SUMS"], cwd=run), rounds=9)
    print(f"{episodes} x {steps} steps: verify {ours}; sha256sum -c {theirs}; {ours.seconds / theirs.seconds:.2f}x as long")


if __name__ == "__main__":
    compare(1, 40)
    compare(20, 15)
