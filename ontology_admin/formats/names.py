"""Finds the concept that a user means by an id, IRI, local name or label."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Self

from core.errors import InputError

from .labels import display_label, local_name
from .records import ConceptRecord

CANDIDATES_SHOWN = 8

# The ways to name a concept, in the order in which they are tried. The last two ignore letter case.
_IRI, _FORMER_ID, _LOCAL_NAME, _LABEL, _ANY_CASE_ID, _ANY_CASE_LABEL = range(6)

Records = Mapping[int, ConceptRecord]


class NameIndex:
    """Resolves names to positions.

    When a name is no exact id, `maybe_named` is asked for records that include all with that name.
    """

    def __init__(self, index: Mapping[str, int], maybe_named: Callable[[str], Records]) -> None:
        self._index = index
        self._maybe_named = maybe_named

    @classmethod
    def from_records(cls, records: Iterable[ConceptRecord]) -> Self:
        """An index whose positions are those of the records in iteration order."""
        listed = list(records)

        @cache
        def by_folded_name() -> dict[str, dict[int, ConceptRecord]]:
            named: dict[str, dict[int, ConceptRecord]] = {}
            for position, record in enumerate(listed):
                for way, name in _names(record):
                    if way >= _ANY_CASE_ID:
                        named.setdefault(name, {})[position] = record
            return named

        index = {record.id: position for position, record in enumerate(listed)}
        return cls(index, lambda name: by_folded_name().get(fold_name(name), {}))

    def resolve(self, name: str) -> int:
        """The position of the one concept with this name; InputError if there is none or several."""
        for spelling in (name, name.strip()):
            if (position := self._index.get(spelling)) is not None:
                return position
        records = self._maybe_named(name.strip())
        found = _candidates(name.strip(), records)
        if not found:
            raise InputError(f"No concept has the id or label “{name}”.")
        if len(found) > 1:
            raise InputError(f"“{name}” is ambiguous: it names {_listed(found, records)}. Use the id.")
        return found[0]


def _candidates(name: str, records: Records) -> list[int]:
    """The live concepts named in the earliest way, or failing that the deprecated ones."""
    folded = fold_name(name)
    by_way: dict[int, dict[int, None]] = {}
    for position, record in records.items():
        for way, own in _names(record):
            if own == (folded if way >= _ANY_CASE_ID else name):
                by_way.setdefault(way, {})[position] = None
    deprecated: list[int] = []
    for way, found in sorted(by_way.items()):
        live = [position for position in found if not records[position].deprecated]
        if live or way == _IRI:
            return live or list(found)
        deprecated = deprecated or list(found)
    return deprecated


def _listed(positions: list[int], records: Records) -> str:
    shown = [records[position] for position in positions[:CANDIDATES_SHOWN]]
    more = f" and {len(positions) - len(shown)} more" if len(positions) > len(shown) else ""
    return ", ".join(f"{record.id} ({display_label(record)})" for record in shown) + more


def _names(record: ConceptRecord) -> Iterator[tuple[int, str]]:
    yield _ANY_CASE_ID, fold_name(record.id)
    if record.iri:
        yield _IRI, record.iri
        yield _ANY_CASE_ID, fold_name(record.iri)
    for former in record.alt_ids:
        yield _FORMER_ID, former
        yield _ANY_CASE_ID, fold_name(former)
    if (local := local_name(record.iri or record.id)) != record.id:
        yield _LOCAL_NAME, local
        yield _ANY_CASE_ID, fold_name(local)
    for label in record.labels.values():
        yield _LABEL, label
        yield _ANY_CASE_LABEL, fold_name(label)


def fold_name(name: str) -> str:
    """What is left of a name without its letter case, spacing and Unicode spelling."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
