"""The people × concepts heatmap."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from core.errors import InputError
from core.memo import Memo
from propagation.engine import TOP, Evidence
from propagation.engine.arrays import Floats, Ints, ints
from propagation.people import branches, measures
from propagation.people.branches import Focus
from propagation.people.ordering import similar_adjacent
from propagation.profiles.histories import evidence_of
from propagation.profiles.ledger import ledger_of
from propagation.profiles.picking import spread_out
from propagation.profiles.roster import Members, roster_of
from propagation.profiles.sampling import with_at_most
from propagation.profiles.setup import Setup
from propagation.profiles.stored import tags_of

FEWEST_COLUMNS = 8  # with fewer children, the level below them is shown
MOST_COLUMNS = 40
RELATIVE_LIMIT = 2.0
NAMED_PER_BAND = 8
MOST_EVENTS = 500_000  # that one heatmap reads


@dataclass(frozen=True, eq=False)
class Heatmap:
    people: Ints  # numbers on the roster, similar people adjacent
    concepts: Ints
    values: Floats
    limit: float  # where the colour scale ends
    concept_count: int  # of which `concepts` is one page
    with_feedback: int  # members of the cohort, of whom `people` may be a sample

    @cached_property
    def ordering(self) -> str:
        """Changes whenever a range of rows would mean other people."""
        return hashlib.blake2b(self.people.tobytes(), digest_size=8).hexdigest()

    def window(self, first: int, last: int | None) -> slice:
        """Rows counted from 1, both ends included."""
        last = len(self.people) if last is None else min(last, len(self.people))
        if first > max(last, 1):
            raise InputError(f"Rows must run from first to last, within 1 to {len(self.people):,}.")
        return slice(first - 1, last)


_heatmaps: Memo[Heatmap] = Memo(size=6)
_interests: Memo[measures.Interests] = Memo(size=3)


def heatmap_of(setup: Setup, cohort: Members, focus: Focus, measure: str, offset: int = 0) -> Heatmap:
    key = setup.key, cohort.people.tobytes(), focus, measure, offset
    return _heatmaps.get(key, lambda: _compute(setup, cohort, focus, measure, offset))


def bands(setup: Setup, heatmap: Heatmap, window: slice, most_rows: int) -> dict[str, Any]:
    """The window in at most `most_rows` rows, each the mean of `band` neighbours (the last, of fewer)."""
    ids = roster_of(setup.ontology).ids
    people, values = heatmap.people[window], heatmap.values[window]
    band = max(1, -(-len(people) // most_rows))
    starts = np.arange(0, len(people), band)
    sizes = np.diff(starts, append=len(people))
    means = np.add.reduceat(values, starts) / sizes[:, None] if len(starts) else values
    rows = [
        {
            "first": window.start + start + 1,
            "size": size,
            "people": [ids[number] for number in people[start : start + min(size, NAMED_PER_BAND)]],
        }
        for start, size in zip(starts.tolist(), sizes.tolist(), strict=True)
    ]
    return {"band": band, "rows": rows, "values": np.ascontiguousarray(means, np.float32)}


def _compute(setup: Setup, cohort: Members, focus: Focus, measure: str, offset: int) -> Heatmap:
    # Without feedback in a branch, a person has no taste within it to compare.
    counted = setup.scope.branch(focus.concept if measure == "relative" else TOP)
    likely = _likely_to_have_feedback(setup, counted)
    everyone = _with_feedback(setup, likely, counted)
    sources = np.bincount(everyone.evidence.concept, minlength=len(setup.scope.node)).astype(float)
    candidates = _columns(setup, focus, sources)
    concepts = candidates[offset : offset + MOST_COLUMNS]
    if offset and not len(concepts):
        raise InputError(f"offset must be below {len(candidates):,}, the number of columns.")
    members = _with_feedback(setup, likely[np.isin(likely, cohort.people)], counted)
    if not len(members.people) or not len(concepts):
        return Heatmap(ints([]), concepts, np.empty((0, len(concepts))), 1.0, len(candidates), 0)

    people, interests = _sampled(setup, members, focus.concept, concepts)
    if measure == "relative":
        _, usual = _sampled(setup, everyone, focus.concept, concepts)
        values, limit = measures.compared(interests, usual), RELATIVE_LIMIT
    else:
        values = interests.branch if measure == "branch" else interests.own
        limit = measures.robust_limit(values)
    order = similar_adjacent((values / limit).clip(-1, 1))
    return Heatmap(people[order], concepts, values[order], limit, len(candidates), members.total)


class _Pool(NamedTuple):
    """People with feedback in a branch: all `total` of them, or a sample from which that is estimated."""

    people: Ints
    total: int
    evidence: Evidence


def _likely_to_have_feedback(setup: Setup, concepts: Ints) -> Ints:
    """Everyone or, where only a sample can be read, those with an event on the concepts."""
    roster, ledger = roster_of(setup.ontology), ledger_of(setup.ontology)
    if len(ledger) <= MOST_EVENTS:
        return np.arange(len(roster))
    pks, _ = ledger.people_on(np.isin(setup.scope.hierarchy.target, concepts), tags_of(setup.ontology))
    return np.flatnonzero(np.isin(roster.pks, pks))


def _with_feedback(setup: Setup, candidates: Ints, concepts: Ints) -> _Pool:
    read = with_at_most(MOST_EVENTS, setup.ontology, candidates)
    evidence = evidence_of(setup, read)
    people = read[measures.has_feedback_in(evidence, concepts)[read]]
    return _Pool(people, len(people) * len(candidates) // max(len(read), 1), evidence)


def _sampled(setup: Setup, pool: _Pool, parent: int, concepts: Ints) -> tuple[Ints, measures.Interests]:
    evidence = pool.evidence
    people = pool.people[spread_out(len(pool.people), measures.affordable_people(evidence))]
    key = setup.key, people.tobytes(), parent, concepts.tobytes()
    return people, _interests.get(
        key, lambda: measures.interests_of(setup, evidence, people, parent, concepts)
    )


def _columns(setup: Setup, focus: Focus, sources: Floats) -> Ints:
    """The focus's children, those with most feedback first. Too few give way to their own children."""
    scope = setup.scope

    def below(concept: int) -> Ints:
        children = scope.children(concept)
        feedback = scope.branch_mean(sources, children) * scope.leaf_count[children]
        return branches.heaviest_first(scope, children, feedback, focus.pinned)

    columns = below(focus.concept)
    while len(columns) < FEWEST_COLUMNS and not scope.is_leaf[columns].all():
        deeper = branches.distinct(ints([key]) if scope.is_leaf[key] else below(key) for key in columns)
        if len(deeper) > MOST_COLUMNS and len(columns) > 1:
            break
        columns = deeper
    return columns
