"""A repeatable random choice, for code that runs without Django too."""

import numpy as np

from propagation.engine.arrays import Ints


def spread_out(size: int, wanted: int) -> Ints:
    """At most `wanted` of the numbers below `size`, rising."""
    if size <= wanted:
        return np.arange(size)
    return np.sort(np.random.default_rng(0).choice(size, wanted, replace=False))
