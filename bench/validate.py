"""`cuaplan validate` and the validation plan beside a Python script that only parses the bundle."""
import shutil
import subprocess
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path

import large_bundle
from timing import CUAPLAN, Use, measure, medians, scratch

PARSE_ONLY = "bench/baselines/parse_only.py"


def main(folder: Path) -> None:
    outs = (str(folder / f"out{n}") for n in count())

    def cuaplan(*args: str, want: int = 0) -> Callable[[], Use]:
        return lambda: measure([CUAPLAN, *args, "--out", next(outs)], want)

    bundle = folder / "bundle"
    for actions in (20_000, 200_000):
        shutil.rmtree(bundle, ignore_errors=True)
        large_bundle.write(actions, bundle)
        ours, plan, theirs = medians(
            cuaplan("validate", str(bundle)),
            cuaplan("run", "plans/validate.yaml", "--set", f"bundle={bundle}"),
            lambda: measure([sys.executable, PARSE_ONLY, str(bundle)]))
        print(f"{actions:,} actions: validate {ours}; parse_only.py {theirs}; {theirs.seconds / ours.seconds:.1f}x as fast, "
              f"{theirs.megabytes / ours.megabytes:.1f}x less memory; the plan {plan}, {plan.seconds / ours.seconds:.2f}x the command's time")

    for table in bundle.glob("*.json"):
        subprocess.run(["sed", "-i.old", 's/"body_redacted": true/"body_redacted": false/', table], check=True)
        table.with_suffix(".json.old").unlink()
    print(f"200,000 actions, every row wrong: validate {medians(cuaplan('validate', str(bundle), want=1))[0]}")

    small = [str(shutil.copytree("fixtures/bundles/library", folder / f"small{n}")) for n in range(1000)]
    ours, theirs = medians(cuaplan("validate", *small), lambda: measure([sys.executable, PARSE_ONLY, *small]))
    print(f"1,000 small bundles: validate, with a record on disk for each, {ours}; Python parsing them {theirs}")


if __name__ == "__main__":
    with scratch() as scratch_folder:
        main(scratch_folder)
