"""All quality checks: the structural ones, and those that need to know how concepts are used."""

import numpy as np

from core.memo import Memo
from ontology_admin.curation.checks import structural_checks
from ontology_admin.curation.findings import Check, Description, by_editing, by_operations
from ontology_admin.formats.wording import counted
from ontology_admin.models import Ontology
from ontology_admin.snapshot import Snapshot
from propagation.engine import Tags, placement, rank
from propagation.engine.arrays import Ints, floats
from propagation.impact.usage import counts_for
from propagation.profiles.census import Census, censuses_of
from propagation.profiles.setup import hierarchy_of, scope_of
from propagation.profiles.stored import tags_of

# An overloaded concept reaches all three.
OVERLOAD_EVENTS = 50
OVERLOAD_SHARE = 0.01
OVERLOAD_TIMES_MEDIAN = 10

_checks: Memo[list[Check]] = Memo(size=4)
_placements: Memo[Ints] = Memo(size=6)


def all_checks(ontology: Ontology, snapshot: Snapshot) -> list[Check]:
    def run() -> list[Check]:
        events = np.sum([_placed(ontology, snapshot, census) for census in censuses_of(ontology)], axis=0)
        return [
            _deprecated_in_use(ontology, snapshot),
            _untouched(snapshot, events),
            _overloaded(snapshot, events),
        ]

    feedback = ontology.feedback
    by_usage = _checks.get((ontology.uid, snapshot.revision, feedback.version, feedback.tags_version), run)
    return sorted([*structural_checks(ontology, snapshot), *by_usage], key=lambda check: not check.serious)


def _placed(ontology: Ontology, snapshot: Snapshot, census: Census) -> Ints:
    def place() -> Ints:
        tags = tags_of(ontology)
        met = np.isin(tags.item, census.log.item)
        needed = Tags(tags.item[met], tags.concept[met], tags.confidence[met])
        return placement(census.log, hierarchy_of(snapshot), needed, census.times)

    return _placements.get((census.key, snapshot.structure, ontology.feedback.tags_version), place)


def _deprecated_in_use(ontology: Ontology, snapshot: Snapshot) -> Check:
    structure, hierarchy, ids = snapshot.structure, hierarchy_of(snapshot), snapshot.ids
    live_links = structure.links[hierarchy.live[structure.links[:, 0]]]
    in_events = (census.log.concept for census in censuses_of(ontology))
    named = np.concatenate([*in_events, tags_of(ontology).concept, live_links[:, 1]])
    retired = np.flatnonzero(~hierarchy.live)
    used = [structure.survivor(key) for key in retired[np.isin(retired, named)].tolist()]
    found = sorted(
        {key for key in used if not structure.removed[key]}, key=lambda k: (hierarchy.target[k] >= 0, k)
    )

    def describe(key: int) -> Description:
        own = np.arange(len(ids)) == key
        counts = counts_for(ontology, own | (structure.removed & (structure.successor == key)))
        children = int(hierarchy.live[structure.children(key)].sum())
        numbers = {"event": counts["events"], "item": counts["items"], "live subconcept": children}
        uses = ", ".join(counted(number, what) for what, number in numbers.items() if number)
        back = by_operations("Bring back", {"op": "undeprecate", "concept": ids[key]})
        if (heir := hierarchy.target[key]) < 0:
            detail = f"It has {uses}. With no replacement, feedback on it is ignored."
            return key, detail, [by_editing("Merge", ids[key], "merge"), back]
        merge = by_operations(
            "Merge into its replacement", {"op": "merge", "concept": ids[key], "into": ids[heir]}
        )
        return key, f"It has {uses}. Feedback on it goes to “{snapshot.labels[heir]}”.", [merge, back]

    explanation = "Events, items or live concepts still refer to these."
    return Check("deprecated_in_use", "Deprecated but in use", explanation, found, describe, serious=True)


def _untouched(snapshot: Snapshot, events: Ints) -> Check:
    """Only the top of each untouched branch is listed, the largest first."""
    scope, links = scope_of(snapshot, {}), snapshot.structure.links
    untouched = scope.relevant & (scope.branch_peak(floats(events))[0] == 0) & events.any()
    tops = untouched.copy()
    inner = untouched[links[:, 1]] & (scope.node[links[:, 0]] != scope.node[links[:, 1]])
    tops[links[inner, 0]] = False

    def describe(key: int) -> Description:
        below, concept = len(scope.branch(key)) - 1, snapshot.ids[key]
        detail = f"No event on it or the {counted(below, 'concept')} below it." if below else ""
        return key, detail, [by_editing("Merge", concept, "merge"), by_editing("Remove", concept, "remove")]

    found = rank(scope.leaf_count + ~scope.is_leaf, scope.hierarchy, tops).tolist()
    explanation = "No event lands on these concepts or below them. The largest branches come first."
    if not events.any():
        explanation = "Once feedback has been imported, this lists the branches that get none."
    return Check("untouched", "Nobody touches", explanation, found, describe)


def _overloaded(snapshot: Snapshot, events: Ints) -> Check:
    total = int(events.sum())
    median = float(np.median(events[events > 0])) if total else 1.0
    heavy = events >= max(OVERLOAD_EVENTS, OVERLOAD_SHARE * total, OVERLOAD_TIMES_MEDIAN * median)

    def describe(key: int) -> Description:
        number = int(events[key])
        share = f"{number / total:.1%} of all, and {number / median:,.0f} times the median"
        detail = f"{counted(number, 'event')}: {share}."
        return key, detail, [by_editing("Add narrower concepts", snapshot.ids[key], "add")]

    found = rank(floats(events), hierarchy_of(snapshot), heavy).tolist()
    explanation = "So much feedback lands on these that narrower concepts would tell people apart better."
    return Check("overloaded", "Overloaded", explanation, found, describe)
