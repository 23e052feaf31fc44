"""Makes a used ontology several times as large, by copying rows of every table that can have more."""

from copy import copy
from graphlib import TopologicalSorter

from django.apps import apps
from django.db import models

from ontology_admin.editing import commit
from ontology_admin.models import Concept, Ontology, Revision
from studies.models import Trial, TrialGroup

COPIES = 3
ROWS_COPIED = 30  # the newest of each table
OUTSIDE = ("admin", "contenttypes", "sessions")


def grow(slug):
    """Returns the names of the tables that have rows and got no more."""
    tables = [model for model in _in_order() if model._meta.app_label not in OUTSIDE]
    before = {model: model.objects.count() for model in tables}
    originals = {
        model: list(model.objects.order_by("-pk")[:ROWS_COPIED])
        for model in tables
        if model not in (Ontology, Concept, Revision)
    }
    for number in range(COPIES):
        copies = {}
        for model, rows in originals.items():
            made = {row.pk: new for row in rows if (new := _copy_of(row, number, copies))}
            model.objects.bulk_create(made.values())
            copies |= {(model, pk): new.pk for pk, new in made.items()}
    for number in range(COPIES):
        add_concepts(slug, f"More {number}")
    state = Ontology.objects.get(slug=slug).feedback
    for counter in "version", "people_version", "tags_version":
        setattr(state, counter, getattr(state, counter) + 1)
    state.save()
    return {model.__name__ for model in tables if 0 < before[model] == model.objects.count()}


def add_concepts(slug, name):
    operations = [{"op": "add", "label": f"{name}.{number}", "parent": "perry"} for number in range(COPIES)]
    commit(Ontology.objects.get(slug=slug), operations)


def _in_order():
    """Each table after those whose rows make its own unique."""
    needs = {
        model: {field.related_model for fields in _unique(model) for field in fields if field.is_relation}
        for model in apps.get_models(include_auto_created=True)
    }
    needs[TrialGroup].add(Trial)
    return TopologicalSorter(needs).static_order()


def _unique(model):
    meta = model._meta
    named = [*meta.unique_together, *(c.fields for c in meta.constraints if hasattr(c, "fields"))]
    alone = [[field] for field in meta.concrete_fields if field.unique and field is not meta.auto_field]
    return alone + [[meta.get_field(name) for name in names] for names in named]


def _copy_of(row, number, copies):
    """It differs in a text, or belongs to a copy, wherever rows must differ. None if it cannot."""
    new = copy(row)
    new._state.adding, new._state.fields_cache = True, {}
    if row._meta.auto_field:
        new.pk = None
    if isinstance(row, TrialGroup):  # a trial's groups are fixed, and few
        new.trial_id = copies[Trial, row.trial_id]
    for fields in _unique(type(row)):
        changes = (
            (field, _other_value(field, getattr(row, field.attname), number, copies)) for field in fields
        )
        field, value = next((change for change in changes if change[1] is not None), (None, None))
        if field:
            setattr(new, field.attname, value)
        elif all(getattr(row, field.attname) is not None for field in fields):
            return None
    return new


def _other_value(field, value, number, copies):
    if field.is_relation:
        return copies.get((field.related_model, value))
    if isinstance(field, models.CharField | models.TextField) and value:
        return f"{number}~{value}"[: field.max_length]
    return None
