"""Checking, saving and deleting contexts."""

from collections.abc import Mapping
from typing import Any

from django.db import IntegrityError, transaction
from django.shortcuts import get_object_or_404

from core import limits
from core.errors import InputError
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.contexts.surface import checked_surface
from propagation.engine import CHOICES, DEFAULT_WEIGHTS, RANGES, Parameters
from propagation.models import Context
from propagation.models.contexts import DEFAULT_CONTEXT
from propagation.profiles.queries import checked_weights
from propagation.reading.rows import NOT_TEXT


def apply_changes(context: Context, changes: Mapping[str, Any]) -> Context:
    """Check the given fields and set them, without saving.

    A surface or weights replace the old ones. Parameters are laid over the old ones.
    """
    if "name" in changes:
        context.name = _checked_name(context, changes["name"])
    if "description" in changes:
        context.description = changes["description"]
    if "surface" in changes:
        context.surface = checked_surface(snapshot_of(context.ontology), changes["surface"])
    if "parameters" in changes:
        context.parameters = _changed_parameters(context.parameters, changes["parameters"])
    if "weights" in changes:
        context.weights = _own_weights(changes["weights"])
    return context


def create_context(ontology: Ontology, fields: Mapping[str, Any]) -> Context:
    if ontology.contexts.count() >= limits.CONTEXTS:
        raise InputError(f"An ontology has at most {limits.CONTEXTS} contexts. Delete one first.")
    return _saved(apply_changes(Context(ontology=ontology), fields))


def update_context(ontology: Ontology, context_id: int, changes: Mapping[str, Any]) -> Context:
    snapshot_of(ontology)  # loaded before the lock is taken
    with transaction.atomic():
        context = get_object_or_404(ontology.contexts.select_for_update(), pk=context_id)
        return _saved(apply_changes(context, changes))


def delete_context(context: Context) -> None:
    if context.name == DEFAULT_CONTEXT:
        raise InputError(f"The context “{DEFAULT_CONTEXT}” cannot be deleted.")
    context.delete()


def _saved(context: Context) -> Context:
    try:
        with transaction.atomic():
            context.save()
    except IntegrityError:
        raise InputError(f"There is a context named “{context.name}” already.") from None
    return context


def _checked_name(context: Context, given: str) -> str:
    name = " ".join(given.split())
    if context.name == DEFAULT_CONTEXT and name != DEFAULT_CONTEXT:
        raise InputError(f"The context “{DEFAULT_CONTEXT}” cannot be renamed. Save a copy instead.")
    return name


def _changed_parameters(old: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    known = [*CHOICES, *RANGES]
    for name in changes:
        if name not in known:
            raise InputError(f"There is no parameter “{name}”. There are: {', '.join(known)}.")
    return Parameters.from_mapping(changes, Parameters.from_mapping(old)).as_dict()


def _own_weights(weights: Mapping[str, Any]) -> dict[str, float]:
    """Only what differs from the default weights is kept."""
    if len(weights) > limits.ACTION_WEIGHTS:
        raise InputError(f"A context has at most {limits.ACTION_WEIGHTS:,} action weights.")
    if any(len(action) > limits.ACTION_LENGTH or NOT_TEXT.search(action) for action in weights):
        raise InputError(f"An action's name is plain text of at most {limits.ACTION_LENGTH} characters.")
    checked = checked_weights(weights)
    return {action: weight for action, weight in checked.items() if weight != DEFAULT_WEIGHTS.get(action)}
