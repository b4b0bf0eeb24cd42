"""What the benchmarks share: the binary, scratch folders, and the time and memory of a command."""
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

CUAPLAN = os.path.abspath(os.environ["CUAPLAN"])


class Use(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        took = f"{self.seconds * 1000:.0f} ms" if self.seconds < 1 else f"{self.seconds:.2f} s"
        return f"{took}, {self.megabytes:.0f} MB"


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def measure(command: Sequence[str | Path], want: int = 0, cwd: str | Path | None = None, env: Mapping[str, str] | None = None) -> Use:
    """Runs a command, which must exit with the status want."""
    started = time.perf_counter()
    child = subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - started
    if os.waitstatus_to_exitcode(status) != want:
        sys.exit(f"{' '.join(map(str, command[:6]))} did not exit with {want}")
    return Use(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def medians(*sides: Callable[[], Use], rounds: int = 5) -> list[Use]:
    """Takes the sides in turn, so that a busy spell falls on all alike."""
    table = [[side() for side in sides] for _ in range(rounds)]
    return [Use(*map(statistics.median, zip(*uses))) for uses in zip(*table)]
