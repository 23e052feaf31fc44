"""One measurement, and the tables that are printed of many."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.clocks import stopwatch

MOST_GROWTH = 12  # for ten times the data
NOTICEABLE_MS = 50


@dataclass
class Figure:
    site: str
    interface: str  # page, browser, api, write, job, command or library
    what: str
    ms: float  # the median of the repeats, or else the only time
    first_ms: float | None = None
    after_event_ms: float | None = None
    queries: int | None = None
    peak_mb: float | None = None
    note: str = ""

    def __str__(self) -> str:
        numbers = (self.ms, self.first_ms, self.after_event_ms, self.queries, self.peak_mb)
        cells = "".join(f"{'' if number is None else f'{number:,.0f}':>9}" for number in numbers)
        return f"{self.site:<8}{self.interface:<8}{self.what[:58]:<58}{cells}  {self.note}".rstrip()


HEADING = " " * 74 + "".join(f"{title:>9}" for title in ("ms", "first", "new data", "queries", "peak MB"))


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the milliseconds that it took."""
    elapsed = stopwatch()
    result, took = work(), elapsed()
    return result, 1000 * (took.cpu if os.environ.get("OBUM_CPU_TIME") else took.wall)


def forget_peak() -> None:
    Path("/proc/self/clear_refs").write_text("5")


def peak_mb() -> float:
    """This process's largest resident memory since `forget_peak`."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def too_much_growth(figures: Sequence[Figure], small: str, large: str) -> Iterable[str]:
    before = {(one.interface, one.what): one.ms for one in figures if one.site == small}
    for one in figures:
        base = before.get((one.interface, one.what))
        if one.site == large and base and one.ms > max(NOTICEABLE_MS, MOST_GROWTH * base):
            yield f"{one.interface} {one.what}: {base:,.0f} ms, then {one.ms:,.0f} ms"
