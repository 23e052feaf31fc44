"""The lists of items that a curator works through. None of them names a participant."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.db.models.functions import Left
from django.urls import reverse

from core.memo import Memo
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.models import Item, Tag
from propagation.profiles.setup import hierarchy_of
from recommender.classifying.training import untagged_items
from recommender.models.classifying import Correction, Guess

EXCERPT = 600
Listing = dict[str, Any]

_untagged: Memo[int] = Memo(size=32)


def count_untagged(ontology: Ontology) -> int:
    return _untagged.get((ontology.uid, ontology.feedback.tags_version), untagged_items(ontology.pk).count)


def least_certain(ontology: Ontology, page: slice, *, concept: int | None = None, words: str = "") -> Listing:
    """Items that people have not tagged, or those of them guessed as a concept or with words in the title."""
    items = untagged_items(ontology.pk)
    if concept is not None:
        items = items.filter(guess__concept=concept)
    items = items.filter(*(Q(title__icontains=word) for word in words.split()))
    ordered = items.order_by(F("guess__confidence").asc(nulls_last=True), "pk").values_list("pk", flat=True)
    count = count_untagged(ontology) if concept is None and not words else items.count()
    return {
        "count": count,
        "items": list(_described(ontology, list(ordered[page]) if count else []).values()),
    }


def proposals(ontology: Ontology, page: slice) -> Listing:
    """Participants' waiting corrections. Those that agree are one, and the most supported come first."""
    return _corrections(ontology, Correction.State.PROPOSED, page, "-people")


def corrections_in_force(ontology: Ontology, page: slice) -> Listing:
    """Newest first."""
    return _corrections(ontology, Correction.State.ACCEPTED, page, "-latest")


def _corrections(ontology: Ontology, state: str, page: slice, order: str) -> Listing:
    said = Correction.objects.filter(ontology=ontology, state=state).values("item", "concept")
    alike: QuerySet[Any, Any] = said.annotate(
        first=Min("pk"), people=Count("pk", filter=Q(by_participant=True)), latest=Max("changed")
    )
    rows = list(alike.order_by(order, "first")[page])
    items, snapshot = _described(ontology, [row["item"] for row in rows]), snapshot_of(ontology)
    listed = [
        items[row["item"]]
        | {
            "id": row["first"],
            "said": snapshot.describe_with_parent(snapshot.structure.survivor(row["concept"])),
            "people": row["people"],
        }
        for row in rows
        if row["item"] in items
    ]
    return {"count": alike.count(), "items": listed}


def _described(ontology: Ontology, keys: Collection[int]) -> dict[int, dict[str, Any]]:
    """In the order of `keys`."""
    snapshot = snapshot_of(ontology)
    target = hierarchy_of(snapshot).target

    def concepts(pairs: list[tuple[int, float]]) -> list[dict[str, Any]]:
        live = ((int(target[key]), confidence) for key, confidence in pairs if key < len(target))
        return [{**snapshot.describe_with_parent(key), "confidence": sure} for key, sure in live if key >= 0]

    tags: dict[int, list[Any]] = defaultdict(list)
    for item, *tag in (
        Tag.objects.published(ontology.pk).filter(item__in=keys).values_list("item", "concept", "confidence")
    ):
        tags[item].append(tag)
    choices = dict(Guess.objects.filter(item__in=keys).values_list("item", "choices"))
    rows = Item.objects.filter(pk__in=keys).values_list("pk", "ident", "title", Left("text", EXCERPT))
    found = {
        key: {
            "item": ident,
            "page": reverse("library:item", args=[ontology.slug, key]),
            "title": title,
            "excerpt": excerpt,
            "tags": concepts(tags[key]),
            "choices": concepts(choices.get(key, [])),
        }
        for key, ident, title, excerpt in rows
    }
    return {key: found[key] for key in keys if key in found}
