"""Times the report of a benchmark's night: 369 tasks in 10 domains on 2 arms, a few of them 100 steps long.

The argument is a folder of real 1920x1080 screenshots for every episode. Without it, the mock draws ones of 300 KB.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from timing import CUAPLAN, measure, medians, scratch

TASKS, DOMAINS, LONG_TASKS = 369, 10, 2

PLAN = """name: night
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, protocol: extended}
  - uses: preflight
  - id: trial
    matrix:
      task: ${{ load("tasks.json") }}
      arm: [vm, oci]
    needs_reset: false
    slots: [{url: "http://127.0.0.1:5001"}, {url: "http://127.0.0.1:5002"}]
    stages:
      - uses: episode
        with: {slot: "${{ slot.url }}", instruction: "${{ matrix.task.instruction }}"}
      - uses: checker-hook
        with: {guest: [ls, Desktop], passes_when: '"drafts" in lines'}
"""

CASES = [
    {"when": {"instruction": "At length"}, "turns": [{"actions": [{"action": "screenshot"}], "repeat": 100}]},
    {"when": {"chance": 0.4}, "turns": [{"stop_reason": "refusal"}]},
]
INSTRUCTION = 'check that the folder "drafts" is on the desktop, and leave every other file and folder as it is.'


def write_inputs(folder: Path, screenshots: Path | None) -> None:
    tasks = [
        {
            "id": f"task-{i}",
            "domain": f"domain-{i % DOMAINS}",
            "instruction": f"{'At length' if i < LONG_TASKS else 'Please'}, {INSTRUCTION}",
        }
        for i in range(TASKS)
    ]
    pictures = {"screenshots": str(screenshots)} if screenshots else {"screenshot_bytes": 300_000}
    (folder / "tasks.json").write_text(json.dumps(tasks))
    (folder / "scenario.yaml").write_text(json.dumps({"turns": [{"text": "Done."}], "cases": CASES, **pictures}))
    (folder / "plan.yaml").write_text(PLAN)
    (folder / "empty.html").write_text("<!doctype html><p>empty")


def chromium(address: str, profile: Path) -> list[str]:
    """The command that starts Chromium, and ends once it has saved a picture of the page."""
    return [
        "chromium",
        *["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
        *["--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"],
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *[f"--user-data-dir={profile}", "--window-size=1400,1000", f"--screenshot={profile}/page.png", address],
    ]


def time_to_paint(folder: Path) -> None:
    page = folder / "report" / "report.html"
    empty, overview = medians(
        lambda: measure(chromium((folder / "empty.html").as_uri(), folder / "profile")),
        lambda: measure(chromium(page.as_uri(), folder / "profile")),
    )
    print(
        f"Chromium starts and paints the page ({page.stat().st_size / 1e6:.1f} MB) in {overview.seconds:.2f} s; "
        f"an empty page in {empty.seconds:.2f} s"
    )


def main() -> None:
    if not shutil.which("chromium"):
        sys.exit("this benchmark needs chromium on PATH")
    with scratch() as folder:
        write_inputs(folder, Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else None)
        run = [CUAPLAN, "run", "plan.yaml", "--dry-run", "--scenario", "scenario.yaml", "--out", "run"]
        measure(run, want=1, cwd=folder)  # some of its jobs fail
        report = measure([CUAPLAN, "report", "run", "--out", "report"], cwd=folder)
        against = measure([CUAPLAN, "report", "run", "--baseline", "run", "--out", "against"], cwd=folder)
        sums = measure(["sha256sum", "-c", "SHA256SUMS"], cwd=folder / "run")
        print(f"{TASKS} tasks on 2 arms: report {report}; with a baseline {against}; sha256sum -c {sums}")
        time_to_paint(folder)


if __name__ == "__main__":
    main()
