"""What people did, as columns: events, the tags of items, and declared interests."""

import dataclasses
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from core.errors import InputError

from .arrays import Floats, Ints, Mask, floats, group_by, ints

_WHOLE = ("person", "concept", "item", "action")
_REAL = ("value", "rating", "low", "high", "time")


def _normalise(table: Any, whole: Sequence[str], real: Sequence[str]) -> None:
    for names, convert in ((whole, ints), (real, floats)):
        for name in names:
            setattr(table, name, convert(getattr(table, name)))
    if len({len(getattr(table, name)) for name in (*whole, *real)}) > 1:
        raise InputError(f"The columns of {type(table).__name__} differ in length.")


@dataclasses.dataclass(eq=False)
class EventLog:
    """Events in stored order. Absent whole numbers are -1, absent real ones NaN.

    `person` counts from 0 to `people` - 1. `action` indexes `actions`, where "" means no action. `time` is
    in epoch seconds; an event without one happens at the as-of time. A row with a rating but neither action
    nor value is only a rating; every other row is an action, and a rating too if it has one.
    """

    person: Ints
    concept: Ints
    item: Ints
    action: Ints
    actions: list[str]
    value: Floats
    rating: Floats
    low: Floats
    high: Floats
    time: Floats
    people: int

    def __post_init__(self) -> None:
        _normalise(self, _WHOLE, _REAL)

    def __len__(self) -> int:
        return len(self.person)

    def take(self, rows: Any) -> Self:
        """The rows chosen by a mask, indices or a slice. People keep their numbers."""
        return dataclasses.replace(self, **{name: getattr(self, name)[rows] for name in _WHOLE + _REAL})

    @classmethod
    def concatenate(cls, logs: Iterable[EventLog]) -> Self:
        """Logs that number people alike, one after the other."""
        logs = list(logs)
        if not logs:
            return cls.from_rows([])
        codes: dict[str, int] = {}
        columns = {name: np.concatenate([getattr(log, name) for log in logs]) for name in _WHOLE + _REAL}
        recoded = [[*(codes.setdefault(name, len(codes)) for name in log.actions), -1] for log in logs]
        columns["action"] = np.concatenate(
            [ints(new)[log.action] for new, log in zip(recoded, logs, strict=True)]
        )
        return cls(**columns, actions=list(codes), people=max(log.people for log in logs))

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[str, Any]], people: int | None = None) -> Self:
        """From dicts keyed by column, `action` being a name. Defaults: person 0, a scale of 1 to 5."""
        rows = list(rows)
        defaults = {"person": 0, "concept": -1, "item": -1, "low": 1, "high": 5}
        codes = {"": 0}
        columns: dict[str, Any] = {
            name: [defaults.get(name, math.nan) if row.get(name) is None else row[name] for row in rows]
            for name in _WHOLE + _REAL
        }
        columns["action"] = [codes.setdefault(row.get("action") or "", len(codes)) for row in rows]
        people = max(columns["person"], default=0) + 1 if people is None else people
        return cls(**columns, actions=list(codes), people=people)


@dataclasses.dataclass(eq=False)
class Tags:
    """The concepts of items. Keep one instance for many calls: it indexes itself on first use."""

    item: Ints
    concept: Ints
    confidence: Floats

    def __post_init__(self) -> None:
        _normalise(self, ("item", "concept"), ("confidence",))

    @cached_property
    def by_item(self) -> tuple[Ints, Ints, Floats]:
        """Compressed rows (start, concept, confidence), each item's most confident tag first."""
        by_confidence = np.argsort(-self.confidence, kind="stable")
        start, order = group_by(self.item[by_confidence], int(self.item.max(initial=-1)) + 1)
        return start, self.concept[by_confidence[order]], self.confidence[by_confidence[order]]

    def items_about(self, concepts: Mask) -> Ints:
        chosen = np.append(concepts, False).take(self.concept, mode="clip")
        return np.flatnonzero(np.bincount(self.item[chosen]))


NO_TAGS = Tags(ints([]), ints([]), floats([]))


@dataclasses.dataclass(eq=False)
class Declarations:
    """Drawn interests, oldest first. Each holds from `start` to `end`, both included; NaN is open-ended."""

    person: Ints
    concept: Ints
    level: Floats
    start: Floats
    end: Floats

    def __post_init__(self) -> None:
        _normalise(self, ("person", "concept"), ("level", "start", "end"))
