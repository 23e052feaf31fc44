"""The number that Explore shows for each concept, and how strongly it is coloured."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from propagation.engine.arrays import Floats, Ints, Mask
from propagation.profiles.groups import Group

PARTS = ("total", "sensed", "propagated")
ROLLUPS = ("none", "average", "strongest")
# No level is stretched further than this share of the strongest value that merely arrived somewhere.
# Otherwise a level that interest hardly reaches would look as hot as the one where it starts.
FAINTEST_SCALE = 0.4


@dataclass(frozen=True, eq=False)
class Measure:
    """One part of a group's interest, less that of a baseline, then rolled up over each branch."""

    group: Group
    part: str = "total"
    baseline: Group | None = None
    rollup: str = "none"

    def part_of(self, group: Group) -> Floats:
        values: Floats = getattr(group.profile, "interest" if self.part == "total" else self.part)
        return values

    @cached_property
    def before_rollup(self) -> Floats:
        own = self.part_of(self.group)
        return own - self.part_of(self.baseline) if self.baseline else own

    @cached_property
    def peaks(self) -> tuple[Floats, Ints]:
        """The strongest value in each branch, and the concept that has it."""
        return self.group.setup.scope.branch_peak(self.before_rollup)

    @cached_property
    def values(self) -> Floats:
        if self.rollup == "average":
            everything = np.arange(len(self.before_rollup))
            return self.group.setup.scope.branch_mean(self.before_rollup, everything)
        return self.peaks[0] if self.rollup == "strongest" else self.before_rollup

    @cached_property
    def is_direct(self) -> Mask:
        """Whether the concept has feedback of its own."""
        direct = np.zeros(len(self.before_rollup), bool)
        direct[self.group.evidence.direct(self.group.people)] = True
        return direct

    @cached_property
    def largest(self) -> float:
        return float(np.abs(self.values).max(initial=0))

    @cached_property
    def level_scale(self) -> Floats:
        """For each concept, the value that gets the full colour: the strongest among its peers.

        Peers share a level. Branches with no feedback of their own are peers only of each other, since they
        are always far fainter than a concept that has some.
        """
        scope, size = self.group.setup.scope, np.abs(self.values)
        peers = 2 * (scope.level + 1) + (~scope.is_leaf & ~self.is_direct)
        strongest = np.zeros(scope.deepest + 2).repeat(2)
        np.maximum.at(strongest, peers, size)
        strongest[::2] = np.maximum(strongest[::2], strongest[1::2])
        floor = FAINTEST_SCALE * size.max(initial=0, where=~self.is_direct)
        return np.maximum(strongest, floor)[peers]


def colours(shown: Measure, saved: Measure, by_level: bool) -> tuple[Floats, float]:
    """Each concept's colour from -1 to 1, and the value at full colour if all levels share one scale.

    A what-if that weakens interest should look weaker and still show its pattern. So a level's scale shrinks
    only part of the way from the saved context's, and the shared scale not at all.
    """
    is_comparable = all(
        getattr(shown.group.setup.parameters, name) == getattr(saved.group.setup.parameters, name)
        for name in ("model", "combine")
    )
    anchor = saved if is_comparable else shown
    largest = max(shown.largest, anchor.largest)
    scale: Floats | float = largest
    if by_level:
        own = shown.level_scale
        scale = np.maximum(own, np.cbrt(own * own * anchor.level_scale)) if anchor is not shown else own
    return shown.values / np.maximum(scale, 1e-12), largest
