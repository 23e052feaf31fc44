"""What an edit would do to everyone's profiles in one context."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ontology_admin.snapshot import Snapshot
from propagation.engine import rank
from propagation.engine.arrays import Floats, Ints, Mask
from propagation.engine.ranking import PRECISION
from propagation.engine.threads import in_steps
from propagation.impact.sampling import Sample
from propagation.profiles.histories import evidence_from, whole_evidence
from propagation.profiles.roster import SMALLEST_ANONYMOUS_COHORT, cohorts_of, roster_of
from propagation.profiles.setup import Setup

TOP_INTERESTS = 5
MOVERS = 5  # concepts listed each way
HEATMAP_ROWS = 12
_NOISE = 0.5 / PRECISION


class Tally(NamedTuple):
    """Of the people looked at, those whose top interests change, and those whose very first one does."""

    checked: int = 0
    changed: int = 0
    first_changed: int = 0


class _Side:
    """Before or after the edit. Arrays by concept have the length that they have afterwards."""

    def __init__(self, setup: Setup, size: int, sample: Sample | None) -> None:
        self.model, self._size = setup.model, size
        self.evidence = evidence_from(setup, sample.history) if sample else whole_evidence(setup)

    def tops(self, people: Ints) -> Ints:
        """Each person's top interests, filled up with -1. Only a positive interest is one."""
        concepts, values = self.model.top(self.evidence, people, TOP_INTERESTS)
        tops = np.full((len(people), TOP_INTERESTS), -1)
        tops[:, : concepts.shape[1]] = np.where(values > _NOISE, concepts, -1)
        return tops

    def mean(self, people: Ints) -> Floats:
        interest = self.model.profile(self.evidence, people).interest
        return np.pad(interest, (0, self._size - len(interest)))

    def matrix(self, people: Ints, concepts: Ints) -> Floats:
        present = np.isin(concepts, np.flatnonzero(self.model.scope.relevant))
        values = np.zeros((len(people), len(concepts)))
        if present.any():
            values[:, present] = self.model.matrix(self.evidence, people, concepts[present])
        return values


class Impact:
    """For everyone or, as an estimate, for a sample. Only with `individuals` is anybody named."""

    def __init__(
        self, setup: Setup, before: Snapshot, after: Snapshot, individuals: bool, sample: Sample | None = None
    ) -> None:
        self._ontology, self._snapshot = setup.ontology, after
        self._individuals, self._sample = individuals, sample
        self._before, self._after = (
            _Side(replace(setup, snapshot=one), len(after.ids), sample) for one in (before, after)
        )
        self._hierarchy = self._after.model.scope.hierarchy
        self._everyone = sample.people if sample else np.arange(self._after.evidence.people)

    def tallies(self) -> Iterator[Tally]:
        """Running totals. People are taken in random order, so each is a fair estimate of the last."""
        people = np.random.default_rng(0).permutation(self._everyone)
        total = Tally()
        with closing(in_steps(self._changes, people, len(self._hierarchy))) as steps:
            for changed, first_changed in steps:
                step = len(changed), int(changed.sum()), int(first_changed.sum())
                total = Tally(*np.add(total, step).tolist())
                yield total

    def _changes(self, people: Ints) -> tuple[Mask, Mask]:
        """A concept's successor stands for it. If two top interests merge, the next moves up unnoticed."""
        before, after = self._before.tops(people), self._after.tops(people)
        heirs = np.append(np.where(self._hierarchy.target < 0, -2, self._hierarchy.target), -1)[before]
        stays = (heirs[:, :, None] == after[:, None, :]).any(axis=2) | (before < 0)
        grows = (after >= 0).sum(axis=1) > (before >= 0).sum(axis=1)
        return ~stays.all(axis=1) | grows, heirs[:, 0] != after[:, 0]

    def describe(self, tally: Tally) -> dict[str, Any]:
        return {**tally._asdict(), **self._details}

    @cached_property
    def _details(self) -> dict[str, Any]:
        if len(self._everyone) < SMALLEST_ANONYMOUS_COHORT and not self._individuals:
            return {"withheld": True}
        before, after = self._before.mean(self._everyone), self._after.mean(self._everyone)
        hierarchy, change = self._hierarchy, after - before
        own = hierarchy.live | (hierarchy.target < 0)  # a merged concept loses nothing: its successor has it
        gains = rank(change, hierarchy, own & (change > _NOISE), MOVERS)
        losses = rank(-change, hierarchy, own & (change < -_NOISE), MOVERS)

        def described(keys: Ints) -> list[dict[str, Any]]:
            return [
                {
                    **self._snapshot.describe(key),
                    "before": float(before[key]),
                    "after": float(after[key]),
                    "withdrawn": not hierarchy.live[key],
                }
                for key in keys.tolist()
            ]

        concepts = np.concatenate([gains, losses[::-1]])
        heatmap = self._heatmap(concepts) if len(concepts) else None
        return {"gains": described(gains), "losses": described(losses), "heatmap": heatmap}

    def _heatmap(self, concepts: Ints) -> dict[str, Any]:
        """Everyone, and then the people or cohorts whose interest in these concepts changes most."""
        values = np.array([side.matrix(self._everyone, concepts) for side in (self._before, self._after)])
        if self._individuals:
            ids = roster_of(self._ontology).ids
            names, rows = [ids[person] for person in self._everyone], values
        else:
            # A cohort's mean in a sample, set against its whole mean, could give the other members away.
            cohorts = [] if self._sample else cohorts_of(self._ontology)[1:]
            cohorts = [cohort for cohort in cohorts if len(cohort.people) >= SMALLEST_ANONYMOUS_COHORT]
            names, rows = [cohort.title for cohort in cohorts], np.zeros((2, len(cohorts), len(concepts)))
            for row, cohort in enumerate(cohorts):
                rows[:, row] = values[:, cohort.people].mean(axis=1)
        change = np.abs(rows[1] - rows[0]).sum(axis=1)
        shown = np.argsort(-change.round(12), kind="stable")[: min(HEATMAP_ROWS, np.sum(change > _NOISE))]
        before, after = np.concatenate([values.mean(axis=1, keepdims=True), rows[:, shown]], axis=1).tolist()
        return {
            "of": "people" if self._individuals else "cohorts",
            "rows": ["Everyone", *(names[row] for row in shown)],
            "columns": [self._snapshot.describe(key) for key in concepts.tolist()],
            "before": before,
            "after": after,
        }
