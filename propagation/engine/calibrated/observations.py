"""Evidence that keeps ratings and actions apart, and holds nothing about the crowd."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints, Mask, entries, floats, group_by, ints, owners
from ..events import NO_TAGS, Declarations, EventLog, Tags
from ..evidence import (
    Declared,
    Evidence,
    _action_feedback,
    _latest_ratings,
    _sum_by_person,
    gather,
)
from ..parameters import DEFAULT_WEIGHTS, Parameters
from ..scope import Scope

NOTHING = 1e-9  # smaller feedback or confidence is none
RECENT_SHARE = 0.25  # of a person's occasions: going back this far divides recency by e


class Rows(NamedTuple):
    """Compressed rows by person. For ratings `value` is from 0 to 1 and `weight` is the confidence of
    the tags behind it. For actions `value` is the summed feedback, `occasions` counts all actions of one
    moment as one at most, and `weight` is the recent part of that count."""

    start: Ints
    node: Ints
    value: Floats
    weight: Floats
    occasions: Floats

    @property
    def people(self) -> int:
        return len(self.start) - 1

    @property
    def sizes(self) -> Ints:
        return np.diff(self.start)

    @classmethod
    def joined(cls, parts: Sequence[Rows]) -> Rows:
        _, *columns = map(np.concatenate, zip(*parts, strict=True))
        return cls(starts(np.concatenate([part.sizes for part in parts])), *columns)

    def of(self, people: Any) -> Rows:
        people = ints(people)
        at = entries(self.start, people)
        start = starts(self.start[people + 1] - self.start[people])
        return Rows(start, self.node[at], self.value[at], self.weight[at], self.occasions[at])

    def where(self, kept: Mask) -> Rows:
        if kept.all():
            return self
        start = starts(kept)[self.start]
        return Rows(start, self.node[kept], self.value[kept], self.weight[kept], self.occasions[kept])

    def totals(self, values: Floats) -> Floats:
        """Each person's sum of `values`, which has one for every entry."""
        return floats(np.bincount(owners(self.start), values, self.people))

    def sparse(self, values: Floats, width: int) -> Any:
        return csr_array((values, self.node.copy(), self.start), shape=(self.people, width))


def starts(sizes: Any) -> Ints:
    return ints(np.append(0, np.cumsum(sizes)))


def nodes_of(scope: Scope, concepts: Ints) -> Ints:
    """Where concepts of another revision lie in `scope`, after merges; -1 if nowhere."""
    known = concepts < len(scope.node)
    target = np.append(scope.hierarchy.target, -1)[np.where(known, concepts, -1)]
    return ints(np.append(scope.node, -1)[target])


@dataclasses.dataclass(frozen=True, eq=False)
class Timeline:
    """Each person's actions, oldest first: rows `order[start[p]:start[p + 1]]` of the log."""

    scope: Scope
    log: EventLog
    tags: Tags
    start: Ints
    order: Ints
    feedback: Floats
    time: Floats

    def summed(self, start: Ints, order: Ints) -> Rows:
        """Sums over any runs of actions, each oldest first. The actions of one time are one occasion."""
        opens = np.ones(len(order) + 1, bool)
        opens[1:-1] = self.time[order[1:]] != self.time[order[:-1]]
        opens[start] = True
        bounds = np.flatnonzero(opens)
        first = np.searchsorted(bounds, start)  # each run's first occasion
        targets = self.log.concept[order], self.log.item[order]
        bounds, node, value = _sums(self.scope, self.tags, bounds, *targets, self.feedback[order])
        once = value.clip(-1, 1)
        recent = once * np.repeat(_recency(first), np.diff(bounds))
        targets = self.scope.concept[node], np.full(len(node), -1)
        by_run = partial(_sums, self.scope, NO_TAGS, bounds[first], *targets)
        rows = Rows(*by_run(value), by_run(recent)[2], by_run(once)[2])
        return rows.where(np.abs(rows.value) > NOTHING)

    def latest(self, people: Ints, share: float) -> Rows:
        """Sums over the latest `share` of all that these people did, and whatever else is as late."""
        order = self.order[entries(self.start, people)]
        kept = self.time[order] >= np.quantile(self.time[order], 1 - share, method="lower")
        return self.summed(starts(kept)[starts(np.diff(self.start)[people])], order[kept])


def _recency(first: Ints) -> Floats:
    """Of each occasion, in runs that begin at `first`."""
    run = owners(first)
    later = first[run + 1] - 1 - np.arange(len(run))
    return floats(np.exp(-later / (1 + RECENT_SHARE * np.diff(first)[run])))


@dataclasses.dataclass(frozen=True, eq=False)
class Observations(Evidence):
    """`feedback` is as the anisotropic model sees it, for display; the model reads the other fields."""

    ratings: Rows
    actions: Rows
    timeline: Timeline | None  # only fitting needs it

    @cached_property
    def statements(self) -> Rows:
        """The ratings, with each declared level in place of any rating of its concept."""
        return _with_declared(self.ratings, self.declared, self.scope)


def observe(
    log: EventLog,
    scope: Scope,
    *,
    weights: Mapping[str, float] = DEFAULT_WEIGHTS,
    at: float | None = None,
    tags: Tags | None = None,
    declarations: Declarations | None = None,
) -> Observations:
    """Everybody's ratings and actions as of `at` (epoch seconds; by default the newest event's time)."""
    plain = gather(log, scope, Parameters(), weights=weights, at=at, tags=tags, declarations=declarations)
    if at is None:
        at = float(np.fmax.reduce(log.time, initial=-np.finfo(float).max))
    time, tags = np.where(np.isnan(log.time), at, log.time), tags or NO_TAGS
    feedback, _ = _action_feedback(log, weights, time <= at)
    acted = np.flatnonzero(~np.isnan(feedback))
    acted = acted[np.argsort(time[acted], kind="stable")]
    start, order = group_by(log.person[acted], log.people)
    timeline = Timeline(scope, log, tags, start, acted[order], feedback, time)
    return Observations(
        **{field.name: getattr(plain, field.name) for field in dataclasses.fields(Evidence)},
        ratings=_ratings(log, scope, tags, time, np.flatnonzero((time <= at) & ~np.isnan(log.rating))),
        actions=timeline.summed(timeline.start, timeline.order),
        timeline=timeline,
    )


def _ratings(log: EventLog, scope: Scope, tags: Tags, time: Floats, rated: Ints) -> Rows:
    """The latest rating of each target. Ratings that meet in one node are averaged."""
    if len(rated):
        rated = _latest_ratings(log, rated, time, scope.hierarchy.target)
    start, order = group_by(log.person[rated], log.people)
    rated = rated[order]
    share = (log.rating[rated] - log.low[rated]) / (log.high[rated] - log.low[rated])
    by_person = partial(_sums, scope, tags, start, log.concept[rated], log.item[rated])
    confidence = by_person(np.ones(len(rated)))[2]
    sums = Rows(*by_person(share), confidence, np.ones(len(confidence)))
    sums = sums.where(sums.weight > NOTHING)
    return sums._replace(value=sums.value / sums.weight, weight=np.minimum(sums.weight, 1))


def _sums(
    scope: Scope, tags: Tags, start: Ints, concept: Ints, item: Ints, value: Floats
) -> tuple[Ints, Ints, Floats]:
    """Compressed rows of each run's sums by node. Their layout does not depend on `value`."""
    places = *tags.by_item, scope.hierarchy.target, scope.node
    return _sum_by_person(ints(start), np.arange(len(value)), concept, item, floats(value), *places)


def _with_declared(ratings: Rows, declared: Declared, scope: Scope) -> Rows:
    if not len(declared.concept):
        return ratings
    person = np.concatenate([owners(declared.start), owners(ratings.start)])
    node = np.concatenate([scope.node[declared.concept], ratings.node])
    value = np.concatenate([(1 + declared.level) / 2, ratings.value])
    weight = np.concatenate([np.ones(len(declared.level)), ratings.weight])
    _, first = np.unique(person * scope.layout.size + node, return_index=True)
    start = starts(np.bincount(person[first], minlength=ratings.people))
    return Rows(start, node[first], value[first], weight[first], np.ones(len(first)))


def observed(evidence: Evidence) -> Observations:
    if not isinstance(evidence, Observations):
        raise TypeError("The calibrated model needs evidence that was gathered for it.")
    return evidence


def without_timeline(evidence: Evidence) -> Evidence:
    """Evidence of any model that no longer holds on to its log. It serves for all but fitting."""
    return dataclasses.replace(evidence, timeline=None) if isinstance(evidence, Observations) else evidence


def joined_rows(parts: Sequence[Evidence]) -> dict[str, Any]:
    """The fields that observations add to evidence, for the people of `parts` one after the other."""
    if not isinstance(parts[0], Observations):
        return {}
    return {name: Rows.joined([getattr(part, name) for part in parts]) for name in ("ratings", "actions")}
