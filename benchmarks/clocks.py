"""Reading the wall clock and this process's processor time."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple


class Seconds(NamedTuple):
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:.1f} s ({self.cpu:.1f} s of CPU)"


def stopwatch() -> Callable[[], Seconds]:
    """Starts at once. Call the result for the time that has passed."""
    wall, cpu = time.perf_counter(), time.process_time()
    return lambda: Seconds(time.perf_counter() - wall, time.process_time() - cpu)


def waited_for(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the milliseconds by the wall clock, which count another process's work too."""
    elapsed = stopwatch()
    return work(), 1000 * elapsed().wall
