"""Rows sent as JSON, stored in the request and in one transaction."""

from typing import Any

from django.conf import settings

from core.access import Account
from ontology_admin.models import Ontology
from propagation.imports.checking import writer_for
from propagation.imports.writer import locked
from propagation.models import Batch
from propagation.reading.objects import table_of_objects


def add_feedback(ontology: Ontology, rows: Any, user: Account | None = None) -> dict[str, Any]:
    """Store a list of objects with the feedback table's keys. Returns the counts and the rejected rows."""
    return _add(ontology, "feedback", rows, user)


def add_items(ontology: Ontology, rows: Any, user: Account | None = None) -> dict[str, Any]:
    """Add or update items, from a list of objects with the items table's keys."""
    return _add(ontology, "items", rows, user)


def add_people(ontology: Ontology, rows: Any, user: Account | None = None) -> dict[str, Any]:
    """Add or describe people, from a list of objects with `person` and any attributes."""
    return _add(ontology, "people", rows, user)


def _add(ontology: Ontology, kind: str, rows: Any, user: Account | None) -> dict[str, Any]:
    table, interpretation = table_of_objects(rows, kind)
    interpretation.scale = [ontology.rating_low, ontology.rating_high]
    interpretation.zone = settings.TIME_ZONE
    batch = Batch(ontology=ontology, user_id=user.pk if user else None)
    with locked(ontology.pk) as state:  # also while checking, so that no item found is deleted meanwhile
        writer = writer_for(batch, table, interpretation)
        if writer.size:
            batch.save()
            for chunk in writer.chunks():
                writer.prepare(chunk)
                writer.write(chunk, state)
            writer.publish(state)
    rejected = [{"index": row.line, "error": row.reason} for row in writer.bad_rows]
    return {"accepted": batch.accepted, "duplicates": batch.duplicates, "rejected": rejected}
