"""Which few hundred concepts a chart draws, and how much room each gets."""

import math
from dataclasses import dataclass, field

import numpy as np

from propagation.engine import TOP, Scope
from propagation.engine.arrays import Floats, Ints

SLIVER = 0.3  # of a row: too thin for a label, but enough to show a colour
OPENING_SHARE = 0.35  # cells per row, among siblings that need room for their own children
FEW = 8  # siblings, which are all shown if they fit at all
ROUNDING = 1e-6


@dataclass(frozen=True)
class Frame:
    """The part of the hierarchy in view, and the space for it, in rows that each fit one label."""

    focus: int
    rows: int
    depth: int
    slivers: bool = True
    skip: int = 0  # of the focus's children, those that earlier pages have shown


@dataclass(frozen=True, eq=False)
class Cell:
    """One concept or, if `is_fold`, siblings that have no room of their own."""

    concepts: Ints
    parent: int  # position among the cells
    size: float
    is_fold: bool = False


class Attention:
    """How much there is to see in each branch: `peak` decides who is shown, and `mass` how large."""

    def __init__(self, scope: Scope, values: Floats) -> None:
        self.peak = np.abs(scope.branch_peak(values)[0])
        # Squares let a few strong values outweigh many faint ones.
        self.mass = scope.branch_mean(values**2, np.arange(len(values))) * np.minimum(scope.leaf_count, 1e6)


@dataclass
class Outliner:
    """Gives room to large branches, and more to those that draw attention."""

    scope: Scope
    labels: list[str]
    attention: Attention
    frame: Frame
    pinned: frozenset[int] = frozenset()
    cells: list[Cell] = field(default_factory=list)

    def outline(self) -> list[Cell]:
        """Cells, each after its parent. A concept with several parents has a cell under each."""
        self._add(self.frame.focus, -1, self.frame.rows, self.frame.depth)
        return self.cells

    def _add(self, concept: int, parent: int, size: float, depth: int) -> None:
        here = len(self.cells)
        self.cells.append(Cell(np.array([concept]), parent, size))
        children = self._by_priority(self.scope.children(concept)) if depth else np.array([], int)
        if parent < 0 and self.frame.skip < len(children):
            children = children[self.frame.skip :]
        if not len(children):
            return
        labelled, slivers = self._room_for(children, size, depth, self.frame.slivers and parent >= 0)
        shown, folded = children[: labelled + slivers], children[labelled + slivers :]
        fold = 0 if not len(folded) else min(1, size - labelled) if labelled else size
        shares = self._shares(shown, labelled, size - fold, depth)
        for child, share in sorted(shares.items(), key=lambda pair: self.labels[pair[0]].casefold()):
            self._add(child, here, share, depth - 1)
        if len(folded):
            self.cells.append(Cell(folded, here, fold, is_fold=True))

    def _by_priority(self, children: Ints) -> Ints:
        is_pinned = np.isin(children, list(self.pinned)) if self.pinned else np.zeros(len(children))
        keys = self.scope.leaf_count[children], self.attention.peak[children].round(12), is_pinned
        return children[np.lexsort([-np.asarray(key, float) for key in keys])]

    def _room_for(self, children: Ints, size: float, depth: int, may_slice: bool) -> tuple[int, int]:
        """How many children get a row or more, and how many a sliver. The rest are folded."""
        count, size = len(children), size + ROUNDING
        if count == 1 and size < 1:
            return 0, 1
        # Children that have children need more than a row each to show them.
        opening = depth > 1 and not self.scope.is_leaf[children].all()
        most = max(3, int(size * OPENING_SHARE)) if opening else count
        if count <= min(size, max(most + 1, FEW)):
            return count, 0
        beside_slivers = min(most, math.floor((size - count * SLIVER) / (1 - SLIVER)))
        if may_slice and beside_slivers >= int(size / 2.5):
            return beside_slivers, count - beside_slivers
        return max(0, min(most, int(size - (SLIVER if may_slice else 1)))), 0

    def _shares(self, children: Ints, labelled: int, size: float, depth: int) -> dict[int, float]:
        if not len(children):
            return {}
        below = self.scope.child_count if depth == 2 else self.scope.leaf_count
        wanted = np.clip(below[children], 1, 1e6) if depth > 1 else np.ones(len(children))
        least = np.where(np.arange(len(children)) < labelled, 1, min(SLIVER, size))
        if wanted.sum() <= size:
            least, weight = wanted, wanted
        else:
            mass = self.attention.mass[children]
            heat = np.sqrt(mass / max(mass.max(), 1e-300))
            weight = (wanted - least + ROUNDING) ** 0.3 * (0.08 + heat) * least**2
        shares = least + (size - least.sum()) * weight / weight.sum()
        return dict(zip(children.tolist(), shares.tolist(), strict=True))


def trail_to(scope: Scope, tail: list[int]) -> list[int]:
    """The way down from the top to the last of `tail`, through as much of `tail` as is a real path."""
    trail = [concept for concept in tail[-1:] if scope.relevant[concept]]
    asked = set(tail)
    while trail and len(parents := scope.parents(trail[-1]).tolist()):
        trail.append(max(parents, key=lambda parent: (parent in asked, scope.level[parent])))
    if len(scope.tops) != 1:
        trail.append(TOP)
    return trail[::-1] or [int(scope.tops[0])]
