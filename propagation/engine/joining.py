"""Putting together evidence that was gathered for a few people at a time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from .arrays import Ints
from .calibrated.observations import joined_rows, without_timeline
from .evidence import Declared, Evidence


def joined(chunks: Iterable[Evidence]) -> Evidence:
    """The people of each chunk after those of the one before. It serves for all but fitting."""
    parts = [without_timeline(chunk) for chunk in chunks]
    if len(parts) == 1:
        return parts[0]
    drawn = [part.declared for part in parts]
    declared = Declared(
        _joined_starts([part.start for part in drawn]),
        np.concatenate([part.concept for part in drawn]),
        np.concatenate([part.level for part in drawn]),
    )
    return replace(
        parts[0],
        start=_joined_starts([part.start for part in parts]),
        concept=np.concatenate([part.concept for part in parts]),
        feedback=np.concatenate([part.feedback for part in parts]),
        declared=declared,
        unweighted=sum((Counter(part.unweighted) for part in parts), Counter()),
        **joined_rows(parts),
    )


def _joined_starts(starts: Sequence[Ints]) -> Ints:
    return np.append(0, np.cumsum(np.concatenate([np.diff(start) for start in starts])))
