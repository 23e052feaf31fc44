"""A group's treatment, from the revision and the settings that its trial began with."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from core.memo import Memo
from ontology_admin.editing.states import states_changed_since, tombstone
from ontology_admin.editing.workspace import Workspace
from ontology_admin.formats.records import ConceptRecord
from ontology_admin.models import Ontology
from ontology_admin.snapshot import Snapshot, snapshot_of
from propagation.calibration.crowd import Crowd
from propagation.engine import Parameters
from propagation.profiles.setup import Setup
from recommender.recommending import Treatment
from studies.models import TrialGroup

_snapshots: Memo[Snapshot] = Memo(size=6)


@dataclass(frozen=True, eq=False, kw_only=True)
class PinnedSetup(Setup):
    """Its calibrated model has a crowd of its own, because a context's crowd follows that context."""

    find_crowd: Callable[[Setup], Crowd]

    @cached_property
    def crowd(self) -> Crowd | None:
        return self.find_crowd(self) if self.parameters.model == "calibrated" else None


def pinned_treatment(
    ontology: Ontology, group: TrialGroup, at: float, find_crowd: Callable[[Setup], Crowd]
) -> Treatment:
    snapshot, parameters = (
        snapshot_at(ontology, group.trial.revision),
        Parameters.from_mapping(group.parameters),
    )
    setup = PinnedSetup(
        ontology, snapshot, group.surface, parameters, group.weights, at, find_crowd=find_crowd
    )
    return Treatment(setup, group.method, group.flat, group.may_draw, group.treatment_name)


def snapshot_at(ontology: Ontology, revision: int) -> Snapshot:
    """The ontology as it was at a revision.

    A concept added since counts as merged into its nearest older ancestor. So when a curator splits a topic
    and its items move down, they and all feedback on the new concepts stay with that topic here.
    """
    if ontology.revision < revision:
        ontology.refresh_from_db(fields=["revision"])
    latest = snapshot_of(ontology)
    key = ontology.uid, revision, latest.structure
    return _snapshots.get(key, lambda: _wound_back(ontology, latest, revision))


def _wound_back(ontology: Ontology, latest: Snapshot, revision: int) -> Snapshot:
    if latest.revision == revision:
        return latest
    changed = states_changed_since(ontology.pk, revision)
    states = {key: state for key, state in changed.items() if key < len(latest.ids)}
    added = {key for key, state in states.items() if state is None}
    for key in added:
        states[key] = tombstone(ConceptRecord(latest.ids[key]), _nearest_older(latest, key, added))
    return replace(Workspace(ontology, latest).snapshot_with(states), revision=revision)


def _nearest_older(snapshot: Snapshot, key: int, added: set[int]) -> str:
    """The id of the first concept, upward from this one, that is not among `added`. Empty if all are."""
    structure, queue, seen = snapshot.structure, [key], {key}
    for concept in queue:
        if concept not in added:
            return snapshot.ids[concept]
        above = [int(structure.successor[concept]), *structure.parents(concept).tolist()]
        queue += [other for other in above if other >= 0 and other not in seen]
        seen.update(above)
    return ""
