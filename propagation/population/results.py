"""Each person's stored top interests."""

import io
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.derived import load_arrays
from core.memo import Memo
from propagation.models import Context, Population


class TopInterests(NamedTuple):
    """A row for each of `people` (primary keys, rising), highest interest first."""

    people: NDArray[np.int64]
    concepts: NDArray[np.int32]
    interests: NDArray[np.float64]

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        np.savez(content, allow_pickle=False, **self._asdict())
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes | memoryview) -> TopInterests:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            return cls(**arrays)


_tops: Memo[TopInterests] = Memo(size=4)


def stored_top_interests(context: Context, person_pks: Iterable[int]) -> dict[int, list[tuple[int, float]]]:
    """Up to ten positive interests for each person, as (concept key, interest), from the latest results.

    People who have come since are left out, and so is everybody until the first results are there.
    """
    tops = _stored_tops(context)
    if tops is None:
        return {}
    wanted = np.fromiter(person_pks, np.int64)
    rows = np.searchsorted(tops.people, wanted)
    found = {}
    for row in rows[np.append(tops.people, -1)[rows] == wanted]:
        pairs = zip(tops.concepts[row].tolist(), tops.interests[row].tolist(), strict=True)
        found[int(tops.people[row])] = [(concept, interest) for concept, interest in pairs if interest > 0]
    return found


def _stored_tops(context: Context) -> TopInterests | None:
    stored = Population.objects.filter(context=context)
    while name := stored.values_list("file", flat=True).first():
        try:
            return _tops.get(name, lambda: TopInterests(**load_arrays(name)))
        except FileNotFoundError:
            # Either newer results have just replaced it, or it is lost and the scheduler must make it again.
            stored.filter(file=name).update(file="", inputs="")
    return None
