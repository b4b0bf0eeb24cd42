"""Times `cuaplan report` beside sha256sum, and its page beside an empty one.

Each argument is a number of episodes; the default is 2,000.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from timing import CUAPLAN, measure, medians, scratch

PLAN = """name: bench
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic}
  - uses: preflight
  - id: trial
    matrix:
      task: ${{ load("tasks.json") }}
      arm: [vm, oci]
    needs_reset: false
    slots: [{url: "http://127.0.0.1:5001"}, {url: "http://127.0.0.1:5002"}, {url: "http://127.0.0.1:5003"}]
    stages:
      - uses: episode
        with: {slot: "${{ slot.url }}", instruction: "${{ matrix.task.instruction }}"}
      - uses: checker-hook
        with: {guest: [ls, Desktop], passes_when: '"final" in lines'}
"""


def time_to_paint(page: Path) -> float:
    """Returns the seconds from starting Chromium to a saved picture of the page: the median of five."""
    with scratch() as profile:
        command = [
            "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
            "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={profile}",
            *(["--no-sandbox"] if os.geteuid() == 0 else []), "--window-size=1400,1000", "--screenshot=page.png", page.as_uri(),
        ]
        return medians(lambda: measure(command, cwd=profile))[0].seconds


def compare(episodes: int, folder: Path) -> None:
    instruction = 'Rename the folder "drafts" on the desktop to "final", and leave every other file and folder as it is.'
    tasks = [{"id": f"task-{i}", "instruction": instruction} for i in range(episodes // 2)]
    (folder / "tasks.json").write_text(json.dumps(tasks))
    (folder / "plan.yaml").write_text(PLAN)
    (folder / "empty.html").write_text("<!doctype html><p>empty")
    measure([CUAPLAN, "run", "plan.yaml", "--dry-run", "--out", "run"], cwd=folder)

    sums = measure(["sha256sum", "-c", "SHA256SUMS"], cwd=folder / "run")
    report = measure([CUAPLAN, "report", "run", "--out", "report"], cwd=folder)
    print(f"{episodes} episodes: report {report}; sha256sum -c {sums}; ratio {report.seconds / sums.seconds:.2f}")

    page = folder / "report" / "report.html"
    opened, empty = time_to_paint(page), time_to_paint(folder / "empty.html")
    print(
        f"{episodes} episodes: Chromium starts and paints the page ({page.stat().st_size / 1e6:.1f} MB) in {opened:.2f} s; "
        f"an empty page in {empty:.2f} s; ratio {opened / empty:.2f}"
    )


def main() -> None:
    if not shutil.which("chromium"):
        sys.exit("this benchmark needs chromium on PATH")
    for episodes in [int(argument) for argument in sys.argv[1:]] or [2000]:
        with scratch() as folder:
            compare(episodes, folder)


if __name__ == "__main__":
    main()
