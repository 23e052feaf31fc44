"""What makes two rows of feedback the same event.

Fingerprints are stored, so the recipe below must never change.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from propagation.reading import FeedbackRows

_SPAN = 2**64


def _id_prefix(ontology_uid: str) -> str:
    return f"obum-{ontology_uid[:8]}-"


def exported_id_maker(ontology_uid: str) -> Callable[[int, int | None], str]:
    """Gives the id by which this ontology knows an exported event again, from its key and fingerprint.

    The id holds the fingerprint or, for an event that has none, the key, which then serves as one.
    """
    prefix = _id_prefix(ontology_uid)
    return lambda pk, fingerprint: f"{prefix}{(pk if fingerprint is None else fingerprint) % _SPAN:x}"


@dataclass(frozen=True)
class Fingerprints:
    """A 64-bit number for each row, except for those that always count."""

    value: NDArray[np.int64]
    is_set: NDArray[np.bool_]
    is_first: NDArray[np.bool_]  # false where an earlier row has the same number
    is_returned: NDArray[np.bool_]  # the row is one that this ontology exported

    def cells(self, rows: NDArray[np.intp]) -> list[int | None]:
        cells = self.value[rows].astype(object)
        cells[~self.is_set[rows]] = None
        return list(cells.tolist())


def fingerprints_of(rows: FeedbackRows, ontology_uid: str, file_digest: str) -> Fingerprints:
    seed = blake2b(ontology_uid.encode(), digest_size=8)

    def hashed(texts: Iterable[str]) -> NDArray[np.int64]:
        digests = bytearray()
        for text in texts:
            state = seed.copy()
            state.update(text.encode())
            digests += state.digest()
        return np.frombuffer(digests, ">i8").astype(np.int64)

    value, is_returned = np.zeros(len(rows), np.int64), np.zeros(len(rows), bool)
    has_id = _are_given(rows.id)
    if returned := _returned(rows.id, ontology_uid):
        is_returned[list(returned)] = True
        value[is_returned] = np.array(list(returned.values()), np.uint64).view(np.int64)
    named = has_id & ~is_returned
    value[named] = hashed(f"id\0{row_id}" for row_id in compress(rows.id, named.tolist()))
    if file_digest:
        has_time = _are_given(rows.time)
        bare, timed = ~has_id & ~has_time, ~has_id & has_time
        value[bare] = hashed(f"file\0{file_digest}\0{line}" for line in compress(rows.lines, bare.tolist()))
        alike = hashed(_contents(rows, timed.tolist()))
        count = _occurrences(alike)
        repeats = zip(alike[count > 1].tolist(), count[count > 1].tolist(), strict=True)
        alike[count > 1] = hashed(f"repeat\0{first}\0{number}" for first, number in repeats)
        value[timed] = alike
    is_set, is_first = has_id | bool(file_digest), np.ones(len(rows), bool)
    if has_id.any():
        is_first[is_set] = _occurrences(value[is_set]) == 1
    return Fingerprints(value, is_set, is_first, is_returned)


def _are_given(cells: list[Any]) -> NDArray[np.bool_]:
    return np.array([cell is not None for cell in cells], bool)


def _returned(ids: list[str | None], ontology_uid: str) -> dict[int, int]:
    """By row, the number in each id that this ontology exported."""
    own = re.compile(_id_prefix(ontology_uid) + "([0-9a-f]{1,16})").fullmatch
    return {row: int(found[1], 16) for row, text in enumerate(ids) if text and (found := own(text))}


def _contents(rows: FeedbackRows, wanted: list[bool]) -> Iterator[str]:
    columns = rows.person, rows.concept, rows.item, rows.action, rows.value, rows.rating, rows.quality
    chosen = compress(zip(*columns, rows.time, strict=True), wanted)
    for person, concept, item, action, value, rating, quality, time in chosen:
        target = f"item {item}" if concept is None else concept
        yield f"row\0{person}\0{target!s}\0{action or ''}\0{value!s} {rating!s} {quality!s} {time!s}"


def _occurrences(values: NDArray[np.int64]) -> NDArray[np.intp]:
    """For each value, how often it has come so far, this time included."""
    order = values.argsort(kind="stable")
    rising, counts = values[order], np.empty_like(order)
    counts[order] = np.arange(1, len(order) + 1) - np.searchsorted(rising, rising)
    return counts
