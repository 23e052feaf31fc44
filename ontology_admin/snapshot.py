"""An ontology's concepts in memory, as columns indexed by concept key."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import orjson
from django.db.models import QuerySet
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from core.memo import Memo
from core.prepared import Prepared
from ontology_admin.formats.collector import collector_paused
from ontology_admin.formats.names import NameIndex
from ontology_admin.formats.records import ConceptRecord
from ontology_admin.models import Concept, Ontology
from ontology_admin.naming import Namesakes, Spellings, nameable, named_record
from ontology_admin.store import json_text

Keys = NDArray[np.int32]
Flags = NDArray[np.bool_]


class ConceptColumns(NamedTuple):
    """What a snapshot needs to know of new or changed concepts, a column for each field."""

    keys: Sequence[int]
    ids: Sequence[str]
    labels: Sequence[str]
    search_texts: Sequence[str]
    kinds: Sequence[str]
    deprecated: Sequence[bool]
    removed: Sequence[bool]
    replaced_by: Sequence[str]
    parents: Sequence[Iterable[str]]
    equivalents: Sequence[Iterable[str]]
    spellings: Sequence[Spellings]


@dataclass(frozen=True, eq=False)
class Structure:
    """All that propagation depends on. Snapshots share one object until it changes, so it keys caches."""

    links: Keys  # rows of child and parent, sorted
    equivalents: Keys
    deprecated: Flags
    removed: Flags
    successor: Keys  # replacement or merge target, or -1

    def parents(self, key: int) -> Keys:
        start, end = (bisect_left(self.links[:, 0], edge) for edge in (key, key + 1))
        return self.links[start:end, 1]

    def children(self, key: int) -> Keys:
        children, starts = self._by_parent
        return children[starts[key] : starts[key + 1]]

    @cached_property
    def _by_parent(self) -> tuple[Keys, Keys]:
        columns = self._matrix().tocsc()
        return columns.indices, columns.indptr

    @cached_property
    def cycle_groups(self) -> Keys:
        """A number for each concept, which two concepts share only if they lie on one cycle of links."""
        return connected_components(self._matrix(), connection="strong")[1]

    def _matrix(self) -> csr_array:
        size = len(self.removed)
        return csr_array((np.ones(len(self.links)), tuple(self.links.T)), shape=(size, size))

    def survivor(self, key: int) -> int:
        """The concept that this one was merged into, or else itself."""
        while self.removed[key] and self.successor[key] >= 0:
            key = int(self.successor[key])
        return key

    def same_as(self, other: Structure) -> bool:
        return all(np.array_equal(getattr(self, f.name), getattr(other, f.name)) for f in fields(self))


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Never changed once made, so threads share it freely."""

    ontology_id: int
    revision: int
    ids: list[str]
    index: dict[str, int]
    labels: list[str]
    search_texts: list[str]
    is_instance: Flags
    structure: Structure
    namesakes: Namesakes

    @classmethod
    def empty(cls, ontology_id: int) -> Snapshot:
        pairs, flags = np.empty((0, 2), np.int32), np.empty(0, bool)
        structure = Structure(pairs, pairs, flags, flags, np.empty(0, np.int32))
        return cls(ontology_id, 0, [], {}, [], [], flags, structure, Namesakes([], []))

    @property
    def names(self) -> NameIndex:
        """`names.resolve(text)` gives the key for an id, IRI, local name or label; maybe a tombstone's."""
        return NameIndex(self.index, self._maybe_named)

    def _maybe_named(self, name: str) -> dict[int, ConceptRecord]:
        return {key: record for key in self.namesakes.of(name) if (record := self._nameable(key))}

    def _nameable(self, key: int) -> ConceptRecord | None:
        structure, successor = self.structure, self.structure.successor[key]
        heir, spellings = self.ids[successor] if successor >= 0 else "", self.namesakes.spellings[key]
        record = named_record(self.ids[key], spellings, bool(structure.deprecated[key]), heir)
        return nameable(record, bool(structure.removed[key]))

    def describe(self, key: int) -> dict[str, str]:
        """A concept as the API names it."""
        return {"concept": self.ids[key], "label": self.labels[key]}

    def describe_with_parent(self, key: int) -> dict[str, str]:
        """With a parent's label, which tells namesakes apart."""
        parents = self.structure.parents(key)
        return {**self.describe(key), "parent": self.labels[parents[0]] if len(parents) else ""}

    def with_concepts(self, changed: ConceptColumns, revision: int) -> Snapshot:
        """A snapshot in which these concepts are added or replaced."""
        keys, old = np.array(changed.keys, np.int32), self.structure
        size = max(len(self.ids), int(keys.max(initial=-1)) + 1)
        index = self.index | dict(zip(changed.ids, changed.keys, strict=True))

        def patched_array(column: NDArray[Any], values: Sequence[Any]) -> NDArray[Any]:
            column = np.concatenate([column, np.zeros(size - len(column), column.dtype)])
            column[keys] = values
            return column

        def patched_list(column: list[Any], values: Sequence[Any]) -> list[Any]:
            column = column + [""] * (size - len(column))
            for key, value in zip(changed.keys, values, strict=True):
                column[key] = value
            return column

        def patched_pairs(pairs: Keys, targets: Sequence[Iterable[str]]) -> Keys:
            rows = zip(changed.keys, targets, strict=True)
            added = [end for key, ids in rows for other in ids for end in (key, index[other])]
            kept = pairs[~np.isin(pairs[:, 0], keys)]
            pairs = np.concatenate([kept, np.array(added, np.int32).reshape(-1, 2)])
            return pairs[np.argsort(pairs[:, 0].astype(np.int64) * size + pairs[:, 1], kind="stable")]

        structure = Structure(
            patched_pairs(old.links, changed.parents),
            patched_pairs(old.equivalents, changed.equivalents),
            patched_array(old.deprecated, changed.deprecated),
            patched_array(old.removed, changed.removed),
            patched_array(old.successor, [index[other] if other else -1 for other in changed.replaced_by]),
        )
        search_texts = patched_list(self.search_texts, changed.search_texts)
        spellings = patched_list(self.namesakes.spellings, changed.spellings)
        return Snapshot(
            self.ontology_id,
            revision,
            patched_list(self.ids, changed.ids),
            index,
            patched_list(self.labels, changed.labels),
            search_texts,
            patched_array(self.is_instance, [kind == "instance" for kind in changed.kinds]),
            old if structure.same_as(old) else structure,
            self.namesakes.after(changed.keys, search_texts, spellings),
        )


_latest: Memo[Snapshot] = Memo(size=8)


def snapshot_of(ontology: Ontology) -> Snapshot:
    """The ontology at its revision or a later one. Only concepts changed since the last call are read.

    Do not call this after writing concepts in a transaction that may yet be rolled back.
    """
    with _latest.turn(ontology.uid):
        snapshot = _latest.peek(ontology.uid) or Snapshot.empty(ontology.pk)
        if snapshot.revision < ontology.revision:
            snapshot = _caught_up(snapshot, ontology.revision)
        return _latest.put(ontology.uid, snapshot)


def remember(ontology: Ontology, snapshot: Snapshot) -> None:
    """Keep the snapshot of an edit that has just been committed, which saves reading it back."""
    known = _latest.peek(ontology.uid)
    if known is None or known.revision < snapshot.revision:
        _latest.put(ontology.uid, snapshot)


@Prepared
def _changed_since(ontology_id: int, revision: int) -> QuerySet[Concept, Any]:
    plain = ("key", "ident", "label", "search_text", "kind", "deprecated", "removed", "replaced_by")
    texts = map(json_text, ("parents", "equivalents", "labels", "alt_ids"))
    changed = Concept.objects.filter(ontology_id=ontology_id, changed_in__gt=revision)
    return changed.values_list(*plain, *texts, "iri", "changed_in")


def _caught_up(snapshot: Snapshot, revision: int) -> Snapshot:
    with collector_paused():
        rows = _changed_since.rows(snapshot.ontology_id, snapshot.revision)
        if not rows:
            return replace(snapshot, revision=revision)
        *columns, parents, equivalents, labels, former, iris, revisions = zip(*rows, strict=True)
        columns += [orjson.loads(f"[{','.join(texts)}]") for texts in (parents, equivalents)]
        columns.append(tuple(zip(iris, labels, former, strict=True)))
        return snapshot.with_concepts(ConceptColumns(*columns), max(revision, max(revisions)))
