"""Logging what people are shown and what they open, and the signed links that do the latter."""

import time
from collections.abc import Sequence
from typing import Any

from django.core import signing
from django.db import transaction
from django.urls import reverse

from core.errors import InputError
from core.throttle import Throttle
from propagation.imports import add_feedback
from propagation.models import Item, Person
from recommender.models.participants import Invitation
from recommender.models.recommending import Channel, Click, Showing
from recommender.recommending.choosing import Adviser, Recommendation
from recommender.recommending.rankers import catalogue_of
from recommender.recommending.subscriptions import mark_of

LINK_SALT = "recommending.jump"
DOUBLE_CLICK_SECONDS = 10
CLICKS = Throttle("clicks", most=120, seconds=60)  # past it, links still work but are not logged


def log_showing(person: Person, items: Sequence[Recommendation | Item], channel: str) -> list[Showing]:
    """A row for each item, in the order shown. `click_path` gives each row's link."""
    channel, now = _checked(channel), time.time()
    adviser = Adviser(person.ontology, person) if any(isinstance(item, Item) for item in items) else None
    rows = []
    for position, shown in enumerate(items, 1):
        if isinstance(shown, Recommendation):
            facts = {name: getattr(shown, name) for name in ("item", "topic", "on_top_topic", "treatment")}
            facts["method"] = shown.method
        else:
            assert adviser
            facts = _facts(adviser, shown)
        rows.append(Showing(person=person, time=now, channel=channel, position=position, **facts))
    return Showing.objects.bulk_create(rows)


def log_click(person: Person, item: Item, channel: str, showing: Showing | None = None) -> Click:
    """Also stores the event: `follow` for a recommendation, `browse` for a search result.

    Without `showing`, the item's latest on that channel is taken. A double click counts once.
    """
    channel, now = _checked(channel), time.time()
    same = {"person": person, "item": item, "channel": channel}
    showing = showing or Showing.objects.filter(**same).order_by("time").last()
    facts = _facts(Adviser(person.ontology, person), item)  # before this click changes the profile
    if showing:
        facts |= {"method": showing.method, "position": showing.position, "topic": showing.topic}
    with transaction.atomic():
        if recent := Click.objects.filter(**same, time__gt=now - DOUBLE_CLICK_SECONDS).first():
            return recent
        action = "browse" if channel == Channel.SEARCH else "follow"
        answer = add_feedback(
            person.ontology, [{"person": person.ident, "item": item.ident, "action": action}]
        )
        if answer["rejected"]:
            raise InputError(f"The click cannot be stored: {answer['rejected'][0]['error']}")
        return Click.objects.create(person=person, time=now, channel=channel, showing=showing, **facts)


def click_path(showing: Showing) -> str:
    """The link that logs a click on this showing and leads to its item. It needs no account."""
    return _path(showing.person, showing.item_id, showing.channel, showing.pk, showing.time)


def jump_path(person: Person, item: Item, channel: str = Channel.SEARCH) -> str:
    """The same for an item whose showing was not logged."""
    return _path(person, item.pk, _checked(channel), None, time.time())


def link_stands(person: Person, made: float = 0, mark: str | None = None) -> bool:
    """A link ends when its person's invitation is revoked or renewed. The oldest have no time or mark."""
    ended = Invitation.objects.filter(person=person, ended__gt=made)
    return mark in (None, mark_of(person)) and not ended.exists()


def _path(person: Person, item_pk: int, channel: str, showing_pk: int | None, made: float) -> str:
    target = [person.pk, item_pk, channel, showing_pk, made, mark_of(person)]
    return reverse("jump", args=[signing.Signer(salt=LINK_SALT).sign_object(target)])


def _facts(adviser: Adviser, item: Item) -> dict[str, Any]:
    """The item's topic is one of the person's top topics if it has such a tag, or else its surest."""
    catalogue, top = catalogue_of(adviser.treatment.setup), {topic.key for topic in adviser.top_topics()}
    place = catalogue.places([item.pk])[0]
    tags: list[int] = catalogue.entries_of(place).tolist() if place >= 0 else []
    best = max(tags, key=lambda tag: (catalogue.concept[tag] in top, catalogue.confidence[tag]), default=None)
    topic = None if best is None else int(catalogue.concept[best])
    return {"item": item, "topic": topic, "on_top_topic": topic in top, "treatment": adviser.treatment.name}


def _checked(channel: str) -> str:
    if channel not in Channel.values:
        raise InputError(f"channel must be one of {', '.join(Channel.values)}, not “{channel}”.")
    return str(channel)
