"""All that a profile depends on, besides whose it is."""

import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from django.db.models import QuerySet

from core.errors import InputError
from core.memo import Memo
from core.prepared import Prepared
from ontology_admin.models import Ontology
from ontology_admin.snapshot import Snapshot, snapshot_of
from propagation.engine import DEFAULT_WEIGHTS, Hierarchy, Model, Parameters, Scope, make_model
from propagation.models import Context, FeedbackState
from propagation.models.contexts import DEFAULT_CONTEXT
lazy from propagation.calibration.crowd import Crowd, crowd_of

_hierarchies: Memo[Hierarchy] = Memo(size=6)
_scopes: Memo[Scope] = Memo(size=12)


def hierarchy_of(snapshot: Snapshot) -> Hierarchy:
    structure = snapshot.structure
    return _hierarchies.get(
        structure,
        lambda: Hierarchy(
            snapshot.ids,
            structure.links,
            equivalents=structure.equivalents,
            deprecated=structure.deprecated,
            removed=structure.removed,
            successor=structure.successor,
            index=snapshot.index,
        ),
    )


def scope_of(snapshot: Snapshot, surface: Mapping[str, int]) -> Scope:
    """`surface` gives the specificity for each concept id."""
    by_key = {snapshot.index[concept]: specificity for concept, specificity in surface.items()}
    key = snapshot.structure, frozenset(by_key.items())
    return _scopes.get(key, lambda: Scope(hierarchy_of(snapshot), by_key))


@Prepared
def _contexts_named(ontology_id: int, name: str) -> QuerySet[Context]:
    return Context.objects.filter(ontology_id=ontology_id, name=name).order_by()


@Prepared
def _feedback_states(ontology_id: int) -> QuerySet[FeedbackState]:
    return FeedbackState.objects.filter(ontology_id=ontology_id)


def context_named(ontology: Ontology, name: str | None = None) -> Context:
    context = _contexts_named.one(ontology.pk, name or DEFAULT_CONTEXT)
    if context is None:
        known = ", ".join(ontology.contexts.values_list("name", flat=True))
        raise InputError(f"There is no context “{name}”. There are: {known}.")
    context.ontology = ontology
    return context


def default_time(ontology: Ontology) -> float:
    """The time of the newest event, so that decay means something on an old log, but at most now."""
    if not Ontology.feedback.is_cached(ontology) and (state := _feedback_states.one(ontology.pk)):
        ontology.feedback = state
    newest, now = ontology.feedback.newest_event, time.time()
    return now if newest is None else min(newest, now)


@dataclass(frozen=True, eq=False)
class Setup:
    """A context at one revision and time. `dataclasses.replace` makes a what-if of any part."""

    ontology: Ontology
    snapshot: Snapshot
    surface: Mapping[str, int]
    parameters: Parameters
    weights: Mapping[str, float]
    at: float
    context: Context | None = None  # whose crowd the calibrated model reads; None is the default context

    @classmethod
    def saved(cls, ontology: Ontology, context: Context, at: float | None = None) -> Self:
        return cls(
            ontology,
            snapshot_of(ontology),
            context.surface,
            Parameters.from_mapping(context.parameters),
            DEFAULT_WEIGHTS | context.weights,
            default_time(ontology) if at is None else at,
            context,
        )

    @cached_property
    def scope(self) -> Scope:
        return scope_of(self.snapshot, self.surface)

    @cached_property
    def model(self) -> Model:
        return make_model(self.scope, self.parameters, self.crowd.fit if self.crowd else None)

    @cached_property
    def crowd(self) -> Crowd | None:
        """None unless the model is the calibrated one."""
        if self.parameters.model != "calibrated":
            return None
        return crowd_of(self.context or context_named(self.ontology))

    def concept_named(self, name: str) -> int:
        """The concept's key or, if it was merged or replaced, that of its successor."""
        key = self.snapshot.names.resolve(name)
        successor = int(self.scope.hierarchy.target[key])
        return key if successor < 0 else successor

    @cached_property
    def evidence_key(self) -> Hashable:
        """Every input of anyone's evidence. Moving k, c, maxP or sigma leaves it alone."""
        weights = frozenset(self.weights.items())
        return self.scope, self.ontology.feedback.version, self.parameters.evidence_key, weights, self.at

    @cached_property
    def key(self) -> Hashable:
        """Every input of anyone's profile."""
        return self.evidence_key, self.parameters, self.crowd and self.crowd.key
