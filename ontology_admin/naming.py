"""Finds a stored ontology's concepts by name, in memory and without starting over after an edit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from ontology_admin.formats.labels import local_name
from ontology_admin.formats.records import ConceptRecord
from ontology_admin.search import fold

# A concept's IRI, and its labels and former ids as JSON, which is parsed only when a name leads to it.
Spellings = tuple[str, str, str]


def spellings_of(record: ConceptRecord) -> Spellings:
    return record.iri, orjson.dumps(record.labels).decode(), orjson.dumps(record.alt_ids).decode()


def named_record(ident: str, spellings: Spellings, deprecated: bool, replaced_by: str) -> ConceptRecord:
    """As much of a record as naming it takes."""
    iri, labels, former = spellings[0], orjson.loads(spellings[1]), orjson.loads(spellings[2])
    return ConceptRecord(
        ident, iri, labels=labels, alt_ids=former, deprecated=deprecated, replaced_by=replaced_by
    )


def nameable(record: ConceptRecord, removed: bool) -> ConceptRecord | None:
    """A merged concept keeps its names, but yields them to concepts in use, as a deprecated one does."""
    if not removed:
        return record
    return replace(record, deprecated=True, alt_ids=[]) if record.replaced_by else None


def name_lines(text: str) -> set[str]:
    """The names in a search text, with their local names."""
    lines = set(text.split("\n"))
    if "/" in text or "urn:" in text:
        lines.update([local_name(line) for line in lines if ":" in line])
    lines.discard("")
    return lines


class _Table(NamedTuple):
    hashes: NDArray[np.int64]  # of folded names, rising
    keys: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Namesakes:
    """An index of every concept's folded names. It is built when first asked, and from then on patched."""

    search_texts: list[str]
    spellings: list[Spellings]

    def of(self, name: str) -> list[int]:
        """The concepts that may have this as an id, IRI, local name, label or synonym, in any spelling."""
        hashes, keys = self._table
        wanted = hash(fold(name))
        return sorted(keys[hashes.searchsorted(wanted) : hashes.searchsorted(wanted, "right")].tolist())

    def after(self, changed: Sequence[int], search_texts: list[str], spellings: list[Spellings]) -> Self:
        """The index of these columns, which differ from this one's only at the keys `changed`."""
        later = type(self)(search_texts, spellings)
        if "_table" in vars(self):
            kept, added = ~np.isin(self._table.keys, changed), later._rows(changed)
            hashes, keys = (column[kept] for column in self._table)
            at = hashes.searchsorted(added.hashes)
            vars(later)["_table"] = _Table(
                np.insert(hashes, at, added.hashes), np.insert(keys, at, added.keys)
            )
        return later

    @cached_property
    def _table(self) -> _Table:
        return self._rows(range(len(self.search_texts)))

    def _rows(self, keys: Sequence[int]) -> _Table:
        found: list[int] = []
        counts = []
        for key in keys:
            text, iri = self.search_texts[key], self.spellings[key][0]
            names = name_lines(text + fold(iri) if iri else text)
            found += map(hash, names)
            counts.append(len(names))
        hashes = np.array(found, np.int64)
        order = np.argsort(hashes)
        return _Table(hashes[order], np.repeat(np.array(keys, np.int32), np.array(counts, np.intp))[order])
