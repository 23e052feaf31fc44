"""Everything that the Explore page shows at one moment."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from core.memo import Memo
from propagation.engine import TOP
from propagation.engine.arrays import Floats
from propagation.explore.attenuation import reach
from propagation.explore.lists import movers, top_concepts
from propagation.explore.measure import Measure, colours
from propagation.explore.outline import Attention, Cell, Frame, Outliner, trail_to
from propagation.explore.sampling import QUICK_SAMPLE, SAMPLE, affordable
from propagation.explore.why import TOP_LABEL, why
from propagation.profiles.groups import Group
from propagation.profiles.roster import EVERYONE, Members, cohort_named
from propagation.profiles.setup import Setup

BASELINES = {"none": "", "everyone": "everyone's average", "saved": "the saved context's value"}
DEPTHS = {"icicle": 4, "sunburst": 3, "tree": 3}
LISTED = 30
SOURCES_LISTED = 10

_saved_measures: Memo[Measure] = Memo(size=8)
_outlines: Memo[list[Cell]] = Memo(size=32)


@dataclass(frozen=True, eq=False)
class Picture:
    """The layout follows the saved context, so that cells stay where they are while a slider moves."""

    asked: Group
    saved_setup: Setup
    quick: bool
    part: str
    compare: str
    rollup: str
    scale: str
    level: str
    chart: str
    rows: int
    skip: int
    focus: list[int] | None
    selected: int | None

    def as_dict(self) -> dict[str, Any]:
        setup = self.group.setup
        top = top_concepts(self.shown, self.level, LISTED).tolist()
        explained = self.selected if self.selected is not None else top[0] if top else None
        baseline = BASELINES[self.compare]
        return {
            "parameters": setup.parameters.as_dict(),
            "saved_parameters": self.saved_setup.parameters.as_dict(),
            "actions": self._actions(),
            "weights": dict(setup.weights),
            "sample": self._sample_size(SAMPLE, QUICK_SAMPLE),
            "is_provisional": self._sample_size(QUICK_SAMPLE) is not None,
            "is_saved": setup is self.saved_setup,
            "unweighted": self.group.evidence.unweighted,
            "sources": int(self.shown.is_direct.sum()),
            "pretended": [{**setup.snapshot.describe(c), "action": a} for c, a in self.group.pretended],
            "trail": [self._named(concept) for concept in self.trail],
            "cells": self.cells,
            "largest": self._colours[1],
            "top": [self._valued(concept) for concept in top],
            "movers": self._movers() if self.compare == "saved" else None,
            "why": None if explained is None else why(self.shown, explained, SOURCES_LISTED, baseline),
            "reach": reach(setup, self.saved_setup),
        }

    @cached_property
    def group(self) -> Group:
        return affordable(self.asked, self.saved_setup, quick=self.quick)

    @cached_property
    def saved(self) -> Measure:
        """What would be shown with no what-if. In the difference view, that is the saved interest itself."""
        group = replace(self.group, setup=self.saved_setup)
        baseline = self._everyone(self.saved_setup)
        key = self.saved_setup.key, group.key, self.part, baseline and baseline.key, self.rollup
        return _saved_measures.get(key, lambda: Measure(group, self.part, baseline, self.rollup))

    @cached_property
    def shown(self) -> Measure:
        if self.compare == "saved":
            return Measure(self.group, self.part, self.saved.group, self.rollup)
        if self.group.setup is self.saved_setup:
            return self.saved
        return Measure(self.group, self.part, self._everyone(self.group.setup), self.rollup)

    @cached_property
    def trail(self) -> list[int]:
        """From the top to the focus. With no focus asked for, it frames the selected concept."""
        scope = self.group.setup.scope
        if self.focus is not None or self.selected is None:
            return trail_to(scope, self.focus or [])
        way = trail_to(scope, [self.selected])
        return way[: max(1, len(way) - 2)]

    @cached_property
    def cells(self) -> list[dict[str, Any]]:
        scope, colour = self.group.setup.scope, self._colours[0]
        outline = self._outline()
        parents = np.array([outline[cell.parent].concepts[0] for cell in outline[1:]], np.int64)
        lengths = [0, *scope.link_length(parents, self.group.setup.parameters.c).tolist()]
        cells = []
        for cell, length in zip(outline, lengths, strict=True):
            strongest = np.abs(colour[cell.concepts]).argmax() if cell.is_fold else 0
            concept = int(cell.concepts[strongest])
            place = {"parent": cell.parent, "size": cell.size, "length": length}
            place["folded"] = len(cell.concepts) if cell.is_fold else 0
            cells.append(self._valued(concept) | place)
        return _stretched(cells) if self.scale == "view" else cells

    def _outline(self) -> list[Cell]:
        setup = self.group.setup
        frame = Frame(self.trail[-1], self.rows, DEPTHS[self.chart], self.chart != "tree", self.skip)
        guide = replace(self, quick=True).saved  # so that no cell moves when everyone replaces a sample

        def outline(pinned: frozenset[int]) -> list[Cell]:
            attention = Attention(setup.scope, guide.before_rollup)
            return Outliner(setup.scope, setup.snapshot.labels, attention, frame, pinned).outline()

        def draw(pinned: frozenset[int]) -> list[Cell]:
            return _outlines.get((guide, setup.snapshot.revision, frame, pinned), lambda: outline(pinned))

        cells = draw(frozenset())
        if self.selected is None or any(not c.is_fold and c.concepts[0] == self.selected for c in cells):
            return cells
        return draw(frozenset(trail_to(setup.scope, [*self.trail[-1:], self.selected])))

    @cached_property
    def _colours(self) -> tuple[Floats, float]:
        return colours(
            self.shown, self.shown if self.compare == "saved" else self.saved, self.scale == "level"
        )

    def _everyone(self, setup: Setup) -> Group | None:
        if self.compare != "everyone":
            return None
        everyone = Group(self.group.setup, cohort_named(setup.ontology, EVERYONE))
        return replace(affordable(everyone, self.saved_setup, quick=self.quick), setup=setup)

    def _actions(self) -> list[str]:
        if not isinstance(self.group.subject, Members):
            return sorted(filter(None, self.group.history.log.actions))
        return sorted({*self.group.setup.ontology.feedback.actions, *(a for _, a in self.group.pretended)})

    def _sample_size(self, *kinds: str) -> int | None:
        subjects = [group.subject for group in (self.group, self.shown.baseline) if group]
        return next(
            (len(who.people) for who in subjects if isinstance(who, Members) and who.name in kinds), None
        )

    def _movers(self) -> dict[str, Any]:
        return movers(replace(self.shown, baseline=None), self.saved, self.level, LISTED // 5)

    def _named(self, concept: int) -> dict[str, Any]:
        if concept == TOP:
            return {"concept": "", "label": TOP_LABEL}
        return self.group.setup.snapshot.describe(concept)

    def _valued(self, concept: int) -> dict[str, Any]:
        if concept == TOP:
            return {**self._named(TOP), "value": None, "colour": 0, "direct": False, "children": 1}
        return {
            **self._named(concept),
            "value": self.shown.values[concept],
            "colour": self._colours[0][concept],
            "direct": self.shown.is_direct[concept],
            "children": self.group.setup.scope.child_count[concept],
        }


def _stretched(cells: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Recoloured so that the values in view use the whole scale, which tells close neighbours apart."""
    values = np.array([cell["value"] for cell in cells if cell["value"] is not None] or [0])
    faintest = np.abs(values).min() if values.min() * values.max() > 0 and np.ptp(values) else 0
    span = max(np.abs(values).max() - faintest, 1e-12)
    return [
        cell | {"colour": np.sign(cell["value"]) * (abs(cell["value"]) - faintest) / span}
        if cell["value"]
        else cell
        for cell in cells
    ]
