"""One person's events, and whether each has an effect in a context."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from propagation.models import Event, Person
from propagation.profiles.estimates import AUTHOR
from propagation.profiles.setup import Setup
from propagation.profiles.stored import tags_of

EFFECTS = {
    "counts": "Counts",
    "later": "After the chosen date",
    "quality": "A quality score, which is no interest",
    "untagged": "The item has no concept",
    "withdrawn": "The concept was removed or deprecated",
    "outside": "Outside this context",
    "surface": "On the surface of this context",
    "replaced": "Replaced by a later rating",
    "overtaken": "An estimate, replaced by an author event",
    "weightless": "The action has no weight",
}
PLAIN_FIELDS = ("action", "value", "rating", "low", "high", "quality")
NEWEST_FIRST = ("-time", "-batch__version", "-pk")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

Row = dict[str, Any]


def moment(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=float(seconds))


def events_of(person: Person) -> QuerySet[Event]:
    """Newest first. At equal times the row stored last comes first, as it does for the engine."""
    events = Event.objects.published(person.ontology_id).filter(person=person)
    return events.order_by(*NEWEST_FIRST)


def describe_events(setup: Setup, person: Person, rows: slice = slice(None)) -> Iterator[Row]:
    start, tagged, _ = tags_of(setup.ontology).by_item
    fields = ("pk", "time", "concept", "item", "item__ident", "item__title", *PLAIN_FIELDS)
    # Choosing the page first spares the events that are not on it their join with items.
    page = Event.objects.filter(pk__in=events_of(person).values("pk")[rows]).order_by(*NEWEST_FIRST)
    events = list(page.values(*fields, "batch__estimated"))
    standing = _standing_ratings(setup, person) if any(e["rating"] is not None for e in events) else set()
    overtaken = _overtaken(person, [event for event in events if event["batch__estimated"]])
    for event in events:
        item, concepts = event["item"], []
        if event["concept"] is not None:
            concepts = [event["concept"]]
        elif item is not None and item < len(start) - 1:
            concepts = tagged[start[item] : start[item + 1]].tolist()
        targets = [int(setup.scope.hierarchy.target[key]) for key in concepts]
        shown = dict.fromkeys(key if now < 0 else now for key, now in zip(concepts, targets, strict=True))
        yield {
            "time": moment(event["time"]),
            **{name: event[name] for name in PLAIN_FIELDS},
            "item": event["item__ident"],
            "title": event["item__title"],
            "concepts": [setup.snapshot.describe(key) for key in shown],
            "effect": "overtaken"
            if event["pk"] in overtaken
            else _effect(setup, event, targets, event["pk"] in standing),
        }


def _overtaken(person: Person, estimates: list[Row]) -> set[int]:
    if not estimates:
        return set()
    authored = set(events_of(person).filter(action=AUTHOR).exclude(item=None).values_list("item", flat=True))
    return {event["pk"] for event in estimates if event["item"] in authored}


def _standing_ratings(setup: Setup, person: Person) -> set[int]:
    """The events that hold the person's latest rating of a concept or item."""
    ratings = events_of(person).filter(rating__isnull=False, time__lte=setup.at)
    latest: dict[tuple[str, int], int] = {}
    for pk, concept, item in ratings.values_list("pk", "concept", "item"):
        rated = ("item", item) if concept is None else ("concept", int(setup.scope.hierarchy.target[concept]))
        latest.setdefault(rated, pk)
    return set(latest.values())


def _effect(setup: Setup, event: Row, targets: list[int], is_standing_rating: bool) -> str:
    is_rating = event["rating"] is not None
    is_bare = not event["action"] and event["value"] is None
    levels = [setup.scope.level[key] for key in targets if key >= 0]
    if event["time"] > setup.at:
        return "later"
    if is_bare and not is_rating and event["quality"] is not None:
        return "quality"
    if not levels:
        return "withdrawn" if targets else "untagged"
    if max(levels) < 0:
        return "outside"
    if max(levels) == 0 and setup.parameters.model == "anisotropic":
        return "surface"
    if is_standing_rating:
        return "counts"
    if is_bare and is_rating:
        return "replaced"
    weight = setup.weights.get(event["action"], 0) if event["action"] else 1
    return "counts" if weight and event["value"] != 0 else "weightless"
