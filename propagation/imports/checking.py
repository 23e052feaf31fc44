"""A table's rows checked against an ontology's concepts and items."""

from django.conf import settings

from core.errors import InputError
from core.tables import Table
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.imports.descriptions import DescriptionWriter
from propagation.imports.events import EventWriter
from propagation.imports.writer import Writer, keys_of
from propagation.models import Batch, Item
from propagation.reading import (
    FeedbackRows,
    Interpretation,
    Question,
    interpret,
    read_feedback,
    read_items,
    read_people,
)
from propagation.reading.rows import NOT_IN_IDS, Finder, cells_of, quoted


def interpret_for(
    ontology: Ontology, table: Table, chosen: Interpretation
) -> tuple[Interpretation, list[Question]]:
    interpretation, questions = interpret(table, chosen, (ontology.rating_low, ontology.rating_high))
    interpretation.zone = interpretation.zone or settings.TIME_ZONE
    return interpretation, questions


def concept_finder(ontology: Ontology) -> Finder:
    names = snapshot_of(ontology).names

    def find(name: str) -> int:
        try:
            return names.resolve(name)
        except InputError as error:
            if "ambiguous" in str(error):
                raise
            raise InputError(f"{str(error).rstrip('.')}; correct it, or add it to the ontology") from None

    return find


def check_feedback(
    ontology: Ontology, table: Table, interpretation: Interpretation, *, any_item: bool = False
) -> tuple[FeedbackRows, dict[str, int]]:
    """The rows, which name concepts by key and items by id, and the keys of those items."""
    named = [
        text for text in set(cells_of(table, interpretation, "item") or ()) if not NOT_IN_IDS.search(text)
    ]
    # Asking by ontology and id alone keeps the planner on that index.
    items = keys_of(Item.objects.filter(ontology=ontology, batch__version__isnull=False), named)

    def find_item(ident: str) -> str:
        if ident not in items and not any_item:
            raise InputError(
                f"the item {quoted(ident)} is unknown; import an items table that lists it first"
            )
        return ident

    return read_feedback(table, interpretation, concept_finder(ontology), find_item), items


def writer_for(batch: Batch, table: Table, interpretation: Interpretation, file_digest: str = "") -> Writer:
    batch.kind = interpretation.kind
    if batch.kind == "feedback":
        return EventWriter(batch, *check_feedback(batch.ontology, table, interpretation), file_digest)
    if batch.kind == "items":
        return DescriptionWriter(batch, read_items(table, interpretation, concept_finder(batch.ontology)))
    return DescriptionWriter(batch, read_people(table, interpretation))
