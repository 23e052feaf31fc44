"""Array types, the compiler settings, and grouped lists in compressed-row form."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# Kernels release the interpreter lock and allocate their own scratch, so threads can share every object.
# Numba's cache watches one file per kernel: a kernel may only call kernels of its own module.
kernel: Any = njit(cache=True, nogil=True, error_model="numpy")
# Sums may be reordered, which lets them use vector instructions. Infinities stay meaningful.
vector_kernel: Any = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "nsz", "nnan"})


def ints(values: Any) -> Ints:
    """One dtype and layout for all callers, so that each kernel is compiled once."""
    return _plain(values, np.int64)


def floats(values: Any) -> Floats:
    return _plain(values, np.float64)


def _plain(values: Any, dtype: type) -> Any:
    array: Any = np.ascontiguousarray(values, dtype)
    return array if array.flags.writeable else array.copy()


def numbered(names: Iterable[Any]) -> tuple[list[Any], NDArray[np.int32]]:
    """The distinct names as they first come, and each name's place among those."""
    place: dict[Any, int] = defaultdict(itertools.count().__next__)
    numbers = np.fromiter(map(place.__getitem__, names), np.int32)
    return list(place), numbers


@kernel
def group_by(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """Stable counting sort: `order[start[key]:start[key + 1]]` are the positions that hold `key`.

    Negative keys are left out.
    """
    start = np.zeros(size + 1, np.int64)
    for key in keys:
        if key >= size:
            raise IndexError("key out of range")
        if key >= 0:
            start[key + 1] += 1
    for key in range(size):
        start[key + 1] += start[key]
    free = start.copy()
    order = np.empty(start[size], np.int64)
    for position, key in enumerate(keys):
        if key >= 0:
            order[free[key]] = position
            free[key] += 1
    return start, order


@kernel
def adjacency(tails: Ints, heads: Ints, size: int) -> tuple[Ints, Ints]:
    """The distinct heads of each tail, without self-loops."""
    start, order = group_by(tails, size)
    kept_start = np.zeros(size + 1, np.int64)
    kept = np.empty(len(order), np.int64)
    last_tail = np.full(size, -1)
    count = 0
    for tail in range(size):
        for position in range(start[tail], start[tail + 1]):
            head = heads[order[position]]
            if head != tail and last_tail[head] != tail:
                last_tail[head] = tail
                kept[count] = head
                count += 1
        kept_start[tail + 1] = count
    return kept_start, kept[:count]


def owners(start: Ints) -> Ints:
    """The row that each entry belongs to."""
    return np.repeat(np.arange(len(start) - 1), np.diff(start))


def entries(start: Ints, rows: Ints) -> Ints:
    """The positions of all entries of `rows`, row after row."""
    first = start[rows]
    sizes = start[rows + 1] - first
    return np.repeat(first - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())


def chunk_starts(sizes: Ints, total: int) -> Ints:
    """Where to split a list of things with these sizes, so that each part has about `total`."""
    return np.flatnonzero(np.diff((np.cumsum(sizes) - sizes) // total)) + 1


def in_blocks(rows: Ints, size: int) -> list[Ints]:
    """Runs of at most `size` rows, but of one at least."""
    step = max(1, size)
    return [rows[first : first + step] for first in range(0, len(rows), step)]


def places_in(rising: Ints, wanted: Any) -> Ints:
    """The position of each wanted number, and -1 for one that is not there."""
    numbers = np.asarray(wanted, np.int64)
    if not len(rising):
        return np.full(len(numbers), -1)
    if rising[-1] - rising[0] < len(numbers):  # a table is quicker than so many searches
        table = np.full(rising[-1] - rising[0] + 3, -1)
        table[rising - rising[0] + 1] = np.arange(len(rising))
        return table.take(numbers - (rising[0] - 1), mode="clip")
    found = rising.searchsorted(numbers)
    return np.where(rising.take(found, mode="clip") == numbers, found, -1)
