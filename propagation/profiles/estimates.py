"""An estimated event stands in for a real one only until that arrives."""

import numpy as np

from propagation.engine.arrays import ints
from propagation.profiles.columns import Columns

AUTHOR = "author"


def without_overtaken(columns: Columns) -> Columns:
    """Without the estimates on an item for which the same person has a real `author` event.

    `columns` must hold all the events of each person in it.
    """
    if AUTHOR not in columns.actions or not {"estimated", "item"} <= columns.arrays.keys():
        return columns
    item, is_estimate = columns.column("item"), columns.column("estimated") > 0
    guessed = np.flatnonzero(is_estimate & (item >= 0))
    real = np.flatnonzero((columns.column("action") == columns.actions.index(AUTHOR)) & (item >= 0))
    width = int(item.max(initial=0)) + 1
    pairs = [ints(columns.column("person")[rows]) * width + item[rows] for rows in (guessed, real)]
    overtaken = guessed[np.isin(pairs[0], pairs[1])]
    return columns.take(np.delete(np.arange(columns.size), overtaken)) if len(overtaken) else columns
