"""A stand-in for the Docker library."""

from collections.abc import Callable


class Container:
    def __init__(self, stop: Callable[[], None]) -> None:
        self.stop = stop

    def remove(self, **_: bool) -> None:
        self.stop()
