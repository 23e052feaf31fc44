"""A group's treatment, from the revision and the settings that its trial began with."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from core.memo import Memo
from ontology_admin.editing.states import states_changed_since
from ontology_admin.editing.workspace import Workspace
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
    """The ontology as it was at a revision. Concepts that were added since are absent."""
    return _snapshots.get((ontology.uid, revision), lambda: _wound_back(ontology, revision))


def _wound_back(ontology: Ontology, revision: int) -> Snapshot:
    if ontology.revision < revision:
        ontology.refresh_from_db(fields=["revision"])
    latest = snapshot_of(ontology)
    if latest.revision == revision:
        return latest
    changed = states_changed_since(ontology.pk, revision)
    states = {key: state for key, state in changed.items() if key < len(latest.ids)}
    earlier = replace(Workspace(ontology, latest).snapshot_with(states), revision=revision)
    added = [key for key, state in states.items() if state is None]
    return _first_concepts(earlier, min(added)) if added else earlier


def _first_concepts(snapshot: Snapshot, size: int) -> Snapshot:
    """The others must be tombstones that nothing refers to."""
    structure, ids = snapshot.structure, snapshot.ids[:size]
    per_concept = {name: getattr(structure, name)[:size] for name in ("deprecated", "removed", "successor")}
    return replace(
        snapshot,
        ids=ids,
        index={ident: key for key, ident in enumerate(ids)},
        labels=snapshot.labels[:size],
        search_texts=snapshot.search_texts[:size],
        is_instance=snapshot.is_instance[:size],
        structure=replace(structure, **per_concept),
        unsaved={key: record for key, record in snapshot.unsaved.items() if key < size},
    )
