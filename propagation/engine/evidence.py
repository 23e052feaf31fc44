"""From events to each person's summed feedback per concept."""

import dataclasses
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from core.errors import InputError
from core.memo import Memo

from .arrays import Floats, Ints, Mask, chunk_starts, entries, floats, group_by, ints, kernel
from .events import NO_TAGS, Declarations, EventLog, Tags
from .parameters import DEFAULT_WEIGHTS, Parameters
from .scope import Scope
lazy from .calibrated import observe  # it builds on this module

DAY = 86_400
FRESHNESS = 10  # what the decay model multiplies today's feedback by
LARGEST_FEEDBACK = 1e100  # of one event; keeps every sum finite
CHUNK_ENTRIES = 100_000


@dataclasses.dataclass(frozen=True, eq=False)
class Declared:
    """The declarations in force, as compressed rows by person."""

    start: Ints
    concept: Ints
    level: Floats

    def among(self, people: Ints) -> Mask:
        return self.start[people + 1] > self.start[people]

    def of(self, person: int) -> tuple[Ints, Floats]:
        rows = slice(self.start[person], self.start[person + 1])
        return self.concept[rows], self.level[rows]


@dataclasses.dataclass(frozen=True, eq=False)
class Evidence:
    """Person `p` has `feedback[i]` on `concept[i]` for `i` in `start[p]:start[p + 1]`.

    Only relevant concepts appear, and a group of equivalents appears as its first member.
    `unweighted` counts the events of each action that has no weight, and so no effect.
    """

    scope: Scope
    start: Ints
    concept: Ints
    feedback: Floats
    declared: Declared
    unweighted: dict[str, int]

    @property
    def people(self) -> int:
        return len(self.start) - 1

    def select(self, people: Any) -> Ints:
        """`people` as a checked array."""
        chosen = ints(people)
        if len(chosen) and not 0 <= chosen.min() <= chosen.max() < self.people:
            raise IndexError(f"The evidence holds people 0 to {self.people - 1}.")
        return chosen

    def direct(self, people: Any) -> Ints:
        """The concepts on which any of `people` has feedback."""
        chosen = self.select(people)

        def find() -> Ints:
            touched = np.zeros(len(self.scope.node), bool)
            for some in self.in_chunks(chosen):
                touched[self.concept[entries(self.start, some)]] = True
            return self.scope.members(self.scope.node[touched])

        return self.summary("direct", chosen, find)

    def in_chunks(self, people: Ints) -> list[Ints]:
        """Runs of `people` whose entries fit the processor's cache."""
        return np.split(people, chunk_starts(self.start[people + 1] - self.start[people], CHUNK_ENTRIES))

    def summary[Summary](self, what: Hashable, people: Ints, compute: Callable[[], Summary]) -> Summary:
        """Kept for several people, so that a what-if need not go through their feedback again."""
        return compute() if len(people) == 1 else self._summaries.get((what, people.tobytes()), compute)

    @cached_property
    def _summaries(self) -> Memo[Any]:
        return Memo(size=6)


def gather(
    log: EventLog,
    scope: Scope,
    parameters: Parameters,
    *,
    weights: Mapping[str, float] = DEFAULT_WEIGHTS,
    at: float | None = None,
    tags: Tags | None = None,
    declarations: Declarations | None = None,
) -> Evidence:
    """Everybody's feedback as of `at` (epoch seconds; by default the time of the newest event)."""
    if parameters.model == "calibrated":
        return observe(log, scope, weights=weights, at=at, tags=tags, declarations=declarations)
    if at is None:
        newest = np.fmax.reduce(log.time, initial=-np.inf)
        at = float(newest) if newest > -np.inf else 0.0
    time = np.where(np.isnan(log.time), at, log.time)
    happened = time <= at
    if len(log) and log.concept.max() >= len(scope.node):
        raise InputError("An event is on a concept that the hierarchy does not have.")

    feedback, unweighted = _action_feedback(log, weights, happened)
    rated = np.flatnonzero(happened & ~np.isnan(log.rating))
    if len(rated):
        rated = _latest_ratings(log, rated, time, scope.hierarchy.target)
        acted = np.where(np.isnan(feedback[rated]), 0.0, feedback[rated])
        feedback[rated] = acted + _rating_feedback(log, rated, parameters.ratings)
    freshness = 1
    if parameters.model == "decay":
        freshness = FRESHNESS
        feedback *= freshness / (1 + np.floor(np.maximum(at - time, 0) / DAY))

    person, concept, item = np.where(np.isnan(feedback), -1, log.person), log.concept, log.item
    declared = _in_force(declarations, scope, at, log.people)
    if len(declared.concept):
        person = np.concatenate([person, np.repeat(np.arange(log.people), np.diff(declared.start))])
        concept = np.concatenate([concept, declared.concept])
        item = np.concatenate([item, np.full(len(declared.concept), -1)])
        feedback = np.concatenate([feedback, 2 * freshness * declared.level])
    start, node, sums = _sum_by_person(
        *group_by(person, log.people), concept, item, feedback,
        *(tags or NO_TAGS).by_item, scope.hierarchy.target, scope.node,
    )  # fmt: skip
    return Evidence(scope, start, scope.concept[node], sums, declared, unweighted)


def _action_feedback(
    log: EventLog, weights: Mapping[str, float], happened: Mask
) -> tuple[Floats, dict[str, int]]:
    """Weight times value for each row, NaN where it is no action that counts; and the unweighted actions."""
    names = [*log.actions, ""]
    table = floats([weights.get(name, np.nan) if name else 1.0 for name in names])
    no_value = np.isnan(log.value)
    with np.errstate(over="ignore"):
        feedback = table[log.action] * np.where(no_value, 1.0, log.value)
    feedback = feedback.clip(-LARGEST_FEEDBACK, LARGEST_FEEDBACK)
    unnamed = np.array([not name for name in names])[log.action]
    feedback[~happened | (unnamed & no_value & ~np.isnan(log.rating))] = np.nan
    unweighted = {}
    if np.isnan(table).any():
        counts = np.bincount(log.action[happened] % len(names), minlength=len(names))
        unweighted = {names[code]: int(counts[code]) for code in np.flatnonzero(np.isnan(table) * counts)}
    return feedback, unweighted


def _latest_ratings(log: EventLog, rows: Ints, time: Floats, target: Ints) -> Ints:
    """Of `rows`, each person's latest on each item or live concept."""
    concept, item = log.concept[rows], log.item[rows]
    rated = np.where(item >= 0, len(target) + item, -1)
    rated[concept >= 0] = target[concept[concept >= 0]]
    start, order = group_by(np.where(rated >= 0, log.person[rows], -1), log.people)
    return rows[_latest(start, order, rated, time[rows])]


def _rating_feedback(log: EventLog, rows: Ints, ratings: str) -> Floats:
    rating, low, high, person = log.rating[rows], log.low[rows], log.high[rows], log.person[rows]
    if not (low < high).all():
        raise InputError("A rating needs a scale whose low end is below its high end.")
    share = (rating - low) / (high - low)
    if ratings == "positive":
        return np.divide(rating, high, out=share, where=high > 0)
    usual = (np.bincount(person, share) + 0.5) / (np.bincount(person) + 1)
    return 2 * (share - usual[person])


def _in_force(declarations: Declarations | None, scope: Scope, at: float, people: int) -> Declared:
    if declarations is None or not len(declarations.person):
        return Declared(np.zeros(people + 1, np.int64), ints([]), floats([]))
    target = scope.hierarchy.target[declarations.concept]
    node = np.where(target >= 0, scope.node[target], -1)
    holds = (node >= 0) & ~(declarations.start > at) & ~(declarations.end < at)
    by_person = group_by(np.where(holds, declarations.person, -1), people)
    rows = _latest(*by_person, node, np.zeros(len(node)))
    start, _ = group_by(declarations.person[rows], people)
    return Declared(start, scope.concept[node[rows]], declarations.level[rows])


# Both kernels look keys up in a sparse set: `slot[key]` is believed only if the entry that it points to
# belongs to this person and names the key. So `slot` is never cleared, and costs nothing per concept.


@kernel
def _latest(start: Ints, order: Ints, key: Ints, time: Floats) -> Ints:
    """Each person's latest row per key; at equal times, the later row."""
    slot = np.empty(key.max() + 1, np.int64)
    kept = np.empty(len(order), np.int64)
    count = 0
    for person in range(len(start) - 1):
        first = count
        for row in order[start[person] : start[person + 1]]:
            at = slot[key[row]]
            if not (first <= at < count and key[kept[at]] == key[row]):
                slot[key[row]] = count
                kept[count] = row
                count += 1
            elif time[row] >= time[kept[at]]:
                kept[at] = row
    return kept[:count]


@kernel
def _sum_by_person(
    start: Ints, order: Ints, concept: Ints, item: Ints, feedback: Floats,
    tag_start: Ints, tag_concept: Ints, confidence: Floats, target: Ints, node_of: Ints,
) -> tuple[Ints, Ints, Floats]:  # fmt: skip
    """Compressed rows (start, node, sum). Of an item's tags that meet in one node, the first counts."""
    # An event on a concept has one tag, -1, standing for that concept. Looking all up in a pass of their
    # own spares the processor a wait for each.
    first_tag, last_tag = np.full(len(order), -1, np.int32), np.zeros(len(order), np.int32)
    room = 0
    for person in range(len(start) - 1):
        mentions = 0
        for at in range(start[person], start[person + 1]):
            if concept[order[at]] < 0:
                on = item[order[at]]
                known = 0 <= on < len(tag_start) - 1
                first_tag[at], last_tag[at] = (tag_start[on], tag_start[on + 1]) if known else (0, 0)
            mentions += last_tag[at] - first_tag[at]
        room += min(mentions, len(node_of))
    slot = np.empty(len(node_of) + 1, np.int64)
    nodes, sums, last_event = np.empty(room, np.int64), np.empty(room), np.empty(room, np.int32)
    sum_start, count = np.zeros_like(start), 0
    for person in range(len(start) - 1):
        for at in range(start[person], start[person + 1]):
            for tag in range(first_tag[at], last_tag[at]):
                named = concept[order[at]] if tag < 0 else tag_concept[tag]
                if not 0 <= named < len(target) or target[named] < 0 or node_of[target[named]] < 0:
                    continue
                node = node_of[target[named]]
                amount = feedback[order[at]] * (1.0 if tag < 0 else confidence[tag])
                if not (sum_start[person] <= slot[node] < count and nodes[slot[node]] == node):
                    slot[node], nodes[count], sums[count] = count, node, amount
                    count += 1
                elif last_event[slot[node]] != at:
                    sums[slot[node]] += amount
                last_event[slot[node]] = at
        sum_start[person + 1] = count
    return sum_start, nodes[:count], sums[:count].copy()
