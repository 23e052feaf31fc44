"""An ontology's is-a structure, with equivalents, cycles and deprecation resolved."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from core.errors import InputError

from . import graph
from .arrays import Ints, Mask, adjacency, entries, ints, owners


class Record(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def parents(self) -> Iterable[str]: ...
    @property
    def equivalents(self) -> Iterable[str]: ...
    @property
    def deprecated(self) -> bool: ...
    @property
    def replaced_by(self) -> str: ...


class Hierarchy:
    """A concept is its position in `ids`. `links` holds (child, parent) pairs.

    `successor` is the replacement of a deprecated concept or the merge target of a removed one (-1: none).
    `target` is the live concept that receives each concept's feedback (-1: none).

    Concepts that are equivalent or lie on one cycle share a `group`. Groups are numbered from 1, parents
    first; 0 is kept for the implicit top and dead concepts have -1. `group_links` is sorted by child.
    """

    def __init__(
        self,
        ids: Sequence[str],
        links: Any,
        *,
        equivalents: Any = None,
        deprecated: Any = None,
        removed: Any = None,
        successor: Any = None,
        index: Mapping[str, int] | None = None,
    ) -> None:
        self.ids = ids
        self._index = index
        size = len(ids)
        present = ~self._column(removed, False)
        self.live: Mask = present & ~self._column(deprecated, False)
        successor = self._column(successor, -1)
        if size and successor.max() >= size:
            raise InputError("A successor is not a concept of the hierarchy.")
        self.target: Ints = graph.follow_successors(self.live, successor)

        children, parents = _bypass_dead(*self._pairs(links, present), self.live)
        left, right = self._pairs(equivalents, self.live)
        both_ways = np.concatenate([children, left, right]), np.concatenate([parents, right, left])
        component = graph.components(*adjacency(*both_ways, size))
        self.group: Ints = np.where(self.live, component, -1)
        self.group_count = int(component.max(initial=0)) + 1
        start, above = adjacency(component[children], component[parents], self.group_count)
        self.group_links: tuple[Ints, Ints] = owners(start), above

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> Mapping[str, int]:
        """The position of each id."""
        return self._index or {name: position for position, name in enumerate(self.ids)}

    @cached_property
    def id_order(self) -> Ints:
        """Each concept's place when all are sorted by id: the tie-break of every ranking."""
        place = np.empty(len(self), np.int64)
        place[sorted(range(len(self)), key=self.ids.__getitem__)] = np.arange(len(self))
        return place

    def position(self, name: str) -> int:
        if name not in self.index:
            raise InputError(f"There is no concept with the id “{name}”.")
        return self.index[name]

    @classmethod
    def from_parents(cls, parents: Mapping[str, Iterable[str]]) -> Self:
        """From `{"Red": ["Wine"], ...}`. A parent that is not a key becomes a root."""
        index = {name: position for position, name in enumerate(parents)}
        links = [
            (index[name], index.setdefault(parent, len(index)))
            for name, above in parents.items()
            for parent in ([above] if isinstance(above, str) else above)
        ]
        return cls(list(index), links, index=index)

    @classmethod
    def from_records(cls, records: Iterable[Record]) -> Self:
        """From what the ontology readers give."""
        rows = list(records)
        index = {row.id: position for position, row in enumerate(rows)}
        try:
            links = [(at, index[name]) for at, row in enumerate(rows) for name in row.parents]
            equivalents = [(at, index[name]) for at, row in enumerate(rows) for name in row.equivalents]
        except KeyError as error:
            raise InputError(f"“{error.args[0]}” is linked to, but is not a concept.") from None
        return cls(
            [row.id for row in rows],
            links,
            equivalents=equivalents,
            deprecated=[row.deprecated for row in rows],
            successor=[index.get(row.replaced_by, -1) for row in rows],
            index=index,
        )

    def _column(self, values: Any, default: bool | int) -> Any:
        column = np.full(len(self), default)
        if values is not None:
            column[:] = values
        return column

    def _pairs(self, pairs: Any, among: Mask) -> tuple[Ints, Ints]:
        first, second = ints([] if pairs is None else pairs).reshape(-1, 2).T
        if len(first) and (min(first.min(), second.min()) < 0 or max(first.max(), second.max()) >= len(self)):
            raise InputError("A link names a position that is not a concept of the hierarchy.")
        kept = among[first] & among[second]
        return first[kept], second[kept]


def _bypass_dead(children: Ints, parents: Ints, live: Mask) -> tuple[Ints, Ints]:
    """Links between live concepts only: the children of a dead one hang from its nearest live ancestors."""
    direct = live[children] & live[parents]
    hanging = live[children] & ~direct
    if not hanging.any():
        return children[direct], parents[direct]
    dead, row = np.unique(parents[hanging], return_inverse=True)
    start, above = graph.live_ancestors(*adjacency(children, parents, len(live)), live, dead)
    return (
        np.concatenate([children[direct], np.repeat(children[hanging], np.diff(start)[row])]),
        np.concatenate([parents[direct], above[entries(start, row)]]),
    )
