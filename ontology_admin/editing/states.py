"""A concept's state, and the states that concepts had at earlier revisions."""

from dataclasses import replace
from typing import NamedTuple

import orjson
from django.db.models import QuerySet

from core.errors import InputError
from ontology_admin.formats.records import ConceptRecord, OntologyDocument
from ontology_admin.models import Change, Concept, Ontology
from ontology_admin.store import json_text, stored_concepts


class State(NamedTuple):
    """Never changed in place. A tombstone's `replaced_by` names what it was merged into, if anything."""

    record: ConceptRecord
    removed: bool = False

    def references(self) -> list[str]:
        record = self.record
        return [*record.parents, *record.equivalents, *filter(None, [record.replaced_by])]


class Transition(NamedTuple):
    """What an edit does to one concept. `before` is None for a concept that did not exist."""

    before: State | None
    after: State


def tombstone(record: ConceptRecord, merged_into: str = "") -> State:
    return State(replace(record, parents={}, equivalents=[], replaced_by=merged_into), removed=True)


def dump_state(state: State | None) -> str | None:
    return state and orjson.dumps({"record": state.record, "removed": state.removed}).decode()


def _load_state(text: str) -> State:
    stored = orjson.loads(text)
    return State(ConceptRecord(**stored["record"]), stored["removed"])


def transitions_of(changes: QuerySet[Change]) -> list[tuple[int, Transition]]:
    rows = changes.values_list("key", json_text("before"), json_text("after"))
    return [(key, Transition(_load_state(old) if old else None, _load_state(new))) for key, old, new in rows]


def states_changed_since(ontology_id: int, revision: int) -> dict[int, State | None]:
    """As they were at this revision, the concepts that changed after it. None did not exist yet."""
    later = Change.objects.filter(revision__ontology_id=ontology_id, revision__number__gt=revision)
    earliest = dict(later.order_by("-revision__number").values_list("key", json_text("before")).iterator())
    return {key: _load_state(text) if text else None for key, text in earliest.items()}


def check_revision(number: int, latest: int) -> None:
    if not 1 <= number <= latest:
        raise InputError(f"There is no revision {number}. The latest is {latest}.")


def document_at(ontology: Ontology, revision: int) -> tuple[OntologyDocument, dict[str, str]]:
    """The ontology at a revision, in key order, and the id that each merged concept had gone into by then."""
    check_revision(revision, Ontology.objects.values_list("revision", flat=True).get(pk=ontology.pk))
    # The rows are read before the changes, so an edit that lands meanwhile is wound back with the rest.
    rows = stored_concepts(Concept.objects.filter(ontology=ontology))
    by_key: dict[int, State | None] = {key: State(record, removed) for key, record, removed, _ in rows}
    states = list(filter(None, (by_key | states_changed_since(ontology.pk, revision)).values()))
    document = OntologyDocument(
        {record.id: record for record, removed in states if not removed},
        ontology.report.get("format", ""),
        ontology.name,
        ontology.language,
        ontology.namespace,
    )
    return document, {gone.id: gone.replaced_by for gone, removed in states if removed and gone.replaced_by}
