"""Finds the concept that a user means by an id, IRI, local name or label."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Self

from core.errors import InputError

from .labels import display_label, local_name
from .records import ConceptRecord

CANDIDATES_SHOWN = 8

# The ways to name a concept, in the order in which they are tried. The last two ignore letter case.
_IRI, _FORMER_ID, _LOCAL_NAME, _LABEL, _ANY_CASE_ID, _ANY_CASE_LABEL = range(6)


class NameIndex:
    """Resolves names to positions. `load_names` is called once, when an exact id first misses."""

    def __init__(
        self, index: Mapping[str, int], load_names: Callable[[], Iterable[tuple[int, ConceptRecord]]]
    ) -> None:
        self._index = index
        self._load_names = load_names

    @classmethod
    def from_records(cls, records: Iterable[ConceptRecord]) -> Self:
        """An index whose positions are those of the records in iteration order."""
        listed = list(records)
        return cls({record.id: at for at, record in enumerate(listed)}, lambda: enumerate(listed))

    def resolve(self, name: str) -> int:
        """The position of the one concept with this name; InputError if there is none or several."""
        for spelling in (name, name.strip()):
            if (position := self._index.get(spelling)) is not None:
                return position
        found = self._candidates(name.strip())
        if not found:
            raise InputError(f"No concept has the id or label “{name}”.")
        if len(found) > 1:
            raise InputError(f"“{name}” is ambiguous: it names {self._listed(found)}. Use the id.")
        return found[0]

    def _candidates(self, name: str) -> list[int]:
        """The live concepts named in the earliest way, or failing that the deprecated ones."""
        deprecated: list[int] = []
        folded = fold_name(name)
        for way, table in enumerate(self._tables):
            found = list(dict.fromkeys(table.get(folded if way >= _ANY_CASE_ID else name, ())))
            live = [position for position in found if not self._records[position].deprecated]
            if live or (found and way == _IRI):
                return live or found
            deprecated = deprecated or found
        return deprecated

    def _listed(self, positions: list[int]) -> str:
        records = [self._records[position] for position in positions[:CANDIDATES_SHOWN]]
        more = f" and {len(positions) - len(records)} more" if len(positions) > len(records) else ""
        return ", ".join(f"{record.id} ({display_label(record)})" for record in records) + more

    @cached_property
    def _records(self) -> dict[int, ConceptRecord]:
        return dict(self._load_names())

    @cached_property
    def _tables(self) -> list[dict[str, list[int]]]:
        tables: list[dict[str, list[int]]] = [{} for _ in range(_ANY_CASE_LABEL + 1)]
        for position, record in self._records.items():
            for way, name in _names(record):
                tables[way].setdefault(name, []).append(position)
        return tables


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
