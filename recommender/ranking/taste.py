"""What the methods know of the person."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from propagation.engine import Evidence
from propagation.engine.arrays import Floats, Ints, ints

TIE_BREAK = 1e-3  # inside a drawn branch, the computed interest still orders the topics


class Drawn(NamedTuple):
    concept: int
    level: float
    topics: Ints  # the concepts that it speaks for


@dataclass(frozen=True, eq=False)
class Taste:
    """`interest` is per concept. `seen` and `liked` hold item keys. `key` names the person among readers."""

    interest: Floats
    seen: Ints
    key: int = -1
    liked: Ints = field(default_factory=lambda: ints([]))
    drawn: list[Drawn] = field(default_factory=list)

    def as_drawn(self, evidence: Evidence, person: int, *, flat: bool = False) -> Self:
        """An interest drawn on a broad concept holds for those below it, unless topics are a flat list."""
        scope, (concepts, levels) = evidence.scope, evidence.declared.of(person)
        if not len(concepts):
            return self
        interest = self.interest.copy()
        largest, speaker = np.abs(interest).max() or 1.0, np.full(len(interest), -1)
        for row in np.argsort(scope.level[concepts], kind="stable"):  # a narrower drawing overrules a broader
            speaker[ints(concepts[row]) if flat else scope.branch(concepts[row])] = row
        drawn = [
            Drawn(int(concept), float(level), np.flatnonzero(speaker == row))
            for row, (concept, level) in enumerate(zip(concepts, levels, strict=True))
        ]
        for _, level, topics in drawn:
            interest[topics] = level * (largest + TIE_BREAK * (largest + interest[topics]))
        return replace(self, interest=interest, drawn=drawn)
