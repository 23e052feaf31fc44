"""Events in as little memory as they need, with an index by person. People and items are primary keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from propagation.engine import EventLog
from propagation.engine.arrays import Floats, Ints, Mask, entries, group_by, ints, places_in

# What a cell holds where the event has no such field. A column of nothing else is not kept.
BLANKS = {
    **dict.fromkeys(("person", "concept", "item", "action"), -1),
    **dict.fromkeys(("value", "rating", "low", "high", "time"), np.nan),
    "estimated": 0,
    "version": -1,  # of the event's batch
}
_LOGGED = [name for name in BLANKS if name not in ("estimated", "version")]

Arrays = Mapping[str, NDArray[Any]]


def _narrowed(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(np.min_scalar_type(-1 - int(values.max(initial=0))), copy=False)


@dataclass(frozen=True, eq=False)
class Columns:
    size: int
    arrays: Arrays
    actions: list[str]

    @classmethod
    def of(cls, cells: Mapping[str, Floats], actions: list[str]) -> Self:
        """From columns in which NaN is a blank."""
        arrays = {}
        for name, blank in BLANKS.items():
            column = cells[name]
            if isinstance(blank, int):
                column = np.nan_to_num(column, nan=blank)
                if (column != blank).any():
                    arrays[name] = _narrowed(column)
            elif not np.isnan(column).all():
                arrays[name] = column.copy()
        return cls(len(cells["person"]), arrays, actions)

    @classmethod
    def joined(cls, parts: Sequence[Columns]) -> Self:
        """Each part's list of actions must begin with that of the part before."""
        names = {*part.arrays for part in parts}
        arrays = {name: np.concatenate([part.column(name) for part in parts]) for name in names}
        return cls(sum(part.size for part in parts), arrays, parts[-1].actions)

    def column(self, name: str) -> NDArray[Any]:
        blank = BLANKS[name]
        kind = np.int8 if isinstance(blank, int) else np.float64
        return self.arrays.get(name, np.broadcast_to(np.array(blank, kind), self.size))

    def take(self, rows: Ints | Mask) -> Columns:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Columns(
            len(rows), {name: cells.take(rows) for name, cells in self.arrays.items()}, self.actions
        )

    def without_unused_actions(self) -> Columns:
        is_used = np.bincount(self.column("action"), minlength=len(self.actions)) > 0
        codes = _narrowed(np.cumsum(is_used) - 1)[self.column("action")]
        return Columns(self.size, {**self.arrays, "action": codes}, list(compress(self.actions, is_used)))

    def log(self) -> EventLog:
        return EventLog(**{name: self.column(name) for name in _LOGGED}, actions=self.actions, people=0)


@dataclass(frozen=True, eq=False)
class Block:
    """Columns that stay for long enough to be worth indexing."""

    columns: Columns
    people: Ints  # rising
    start: Ints  # `order[start[n]:start[n + 1]]` are the rows of `people[n]`
    order: NDArray[Any]
    kinds: Ints  # a row for each distinct concept or item, action, and having a rating or not
    kind_sizes: Ints

    @classmethod
    def of(cls, columns: Columns) -> Self:
        person = ints(columns.column("person"))
        lowest = int(person.min()) if len(person) else 0
        start, order = group_by(person - lowest, int(person.max(initial=lowest)) - lowest + 1)
        present = np.flatnonzero(np.diff(start))
        people, start = present + lowest, np.append(start[present], len(order))
        return cls(columns, people, start, _narrowed(order), *_kinds(columns))

    def sizes(self, people: Ints) -> Ints:
        """How many events each of these has."""
        places = self._places(people)
        return np.where(places < 0, 0, self.start[places + 1] - self.start[places])

    def of_people(self, people: Ints) -> Columns:
        """Person after person, and each one's events in their order."""
        places = self._places(people)
        return self.columns.take(self.order[entries(self.start, places[places >= 0])])

    def people_on(self, concepts: Mask, items: Mask) -> tuple[Ints, int]:
        """Who has an event on any of these concepts or items, and how many such events there are."""
        targets, lowest, highest = self._targets_by_person
        marks = np.zeros(max(len(concepts), highest + 1) + max(len(items) + 1, -lowest), bool)
        marks[np.flatnonzero(concepts)] = marks[-2 - np.flatnonzero(items)] = True
        chosen = marks[targets]
        touched = np.logical_or.reduceat(chosen, self.start[:-1]) if len(chosen) else chosen
        return self.people[touched], int(np.count_nonzero(chosen))

    @cached_property
    def _targets_by_person(self) -> tuple[NDArray[Any], int, int]:
        """A concept's key, or -2 less an item's; and the lowest and highest of them."""
        concept, item = self.columns.column("concept"), self.columns.column("item")
        wide = np.promote_types(item.dtype, np.int32)
        targets = np.where(concept >= 0, concept, -2 - item.astype(wide))[self.order]
        return targets, int(targets.min(initial=0)), int(targets.max(initial=0))

    def _places(self, people: Ints) -> Ints:
        return places_in(self.people, people)

    def as_arrays(self) -> Arrays:
        index = {name: getattr(self, name) for name in _INDEX}
        return {
            **self.columns.arrays,
            **index,
            "actions": np.frombuffer(orjson.dumps(self.columns.actions), "B"),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        kept = {name: arrays[name] for name in BLANKS if name in arrays}
        columns = Columns(len(arrays["order"]), kept, orjson.loads(arrays["actions"].tobytes()))
        return cls(columns, **{name: arrays[name] for name in _INDEX})


_INDEX = ("people", "start", "order", "kinds", "kind_sizes")


def _kinds(columns: Columns) -> tuple[Ints, Ints]:
    concept, item = columns.column("concept"), ints(columns.column("item"))
    kind = np.where(concept >= 0, concept, -2 - item)
    kind *= 2 * len(columns.actions) + 2
    kind += 2 * ints(columns.column("action")) + np.isnan(columns.column("rating"))
    distinct, sizes = np.unique(kind, return_counts=True)
    rows = np.empty(len(distinct), np.int64)
    rows[places_in(distinct, kind)] = np.arange(len(kind))
    return rows, sizes
