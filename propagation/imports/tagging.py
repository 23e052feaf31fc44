"""Tags that no import gave: the classifier's, and curators' corrections. Call the writers inside `locked`.

An item's tags all come from one source: its correction, or else an import, or else the classifier.
"""

from collections.abc import Iterable

from django.db.models import QuerySet

from core.bulk import insert_rows
from propagation.imports.descriptions import CORRECTED, MACHINE, TAG_FIELDS, rebuild
from propagation.models import Batch, FeedbackState, Item, Tag


def peoples_tags(ontology_id: int) -> QuerySet[Tag]:
    """The published tags that the classifier did not set."""
    return Tag.objects.published(ontology_id).exclude(batch__kind=MACHINE)


def machine_tags(ontology_id: int) -> QuerySet[Tag]:
    return Tag.objects.published(ontology_id).filter(batch__kind=MACHINE)


def replace_machine_tags(state: FeedbackState, tags: Iterable[tuple[int, int, float]]) -> None:
    """Each tag is the primary key of an item that people have not tagged, a concept and a confidence."""
    batch = _standing_batch(state, MACHINE)
    stored, wanted = Tag.objects.filter(batch=batch), set(tags)
    if wanted != set(stored.values_list("item", "concept", "confidence")):
        stored.delete()
        insert_rows(Tag, TAG_FIELDS, ((batch.pk, *tag) for tag in sorted(wanted)))
        _announce(state)


def override_tags(state: FeedbackState, item_pk: int, concept: int) -> None:
    """Make this the item's only concept, whatever imports say or will say."""
    Tag.objects.filter(item=item_pk).delete()
    Tag.objects.create(batch=_standing_batch(state, CORRECTED), item_id=item_pk, concept=concept)
    _announce(state)


def restore_tags(state: FeedbackState, item_pk: int) -> None:
    """Take an override back, which leaves the item with its imported concepts."""
    Tag.objects.filter(item=item_pk, batch__kind=CORRECTED).delete()
    rebuild(Item, [item_pk])
    _announce(state)


def _standing_batch(state: FeedbackState, kind: str) -> Batch:
    return Batch.objects.get_or_create(ontology_id=state.pk, kind=kind, version=0)[0]


def _announce(state: FeedbackState) -> None:
    state.version += 1
    state.tags_version += 1
    state.save()
