"""Going through many people in steps, on several cores where that pays."""

import os
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor

from .arrays import Ints, in_blocks

PEOPLE_PER_STEP = 250
THREADS = min(4, os.cpu_count() or 1)
# The kernels release the interpreter lock, which pays once they take longer than the Python around them.
THREADED_FROM_CONCEPTS = 5_000


def in_steps[Result](work: Callable[[Ints], Result], people: Ints, concepts: int) -> Generator[Result]:
    """The results of one step or more, in order. Closing the iterator drops the steps that have not begun."""
    threads = ThreadPoolExecutor(THREADS if concepts >= THREADED_FROM_CONCEPTS else 1)
    try:
        yield from threads.map(work, in_blocks(people, PEOPLE_PER_STEP) or [people])
    finally:
        threads.shutdown(cancel_futures=True)
