"""Lists of items as a person sees them. Every list that is handed out is logged as a showing."""

from collections.abc import Sequence
from typing import Any

from django.db.models.functions import Left

from propagation.models import Item
from recommender.classifying import own_corrections
from recommender.library import search_items
from recommender.library.excerpts import Highlighter
from recommender.library.topics import topics_of
from recommender.models.recommending import Channel, Showing
from recommender.participants.opinions import opinions_of
from recommender.participants.topics import topic_key
from recommender.recommending import click_path, log_showing
from recommender.recommending.choosing import Adviser

SEARCH_PAGE = 15
OPENING_CHARACTERS = 2000
LONGEST_AUTHORS = 200

Card = dict[str, Any]


def recommended(adviser: Adviser, count: int) -> list[Card]:
    chosen = adviser.recommend(count=count)
    texts = Item.objects.filter(pk__in=[each.item.pk for each in chosen])
    openings, plain = dict(texts.values_list("pk", Left("text", OPENING_CHARACTERS))), Highlighter([])
    return [
        card
        | {
            "title": plain.parts(str(item := each.item)),
            "excerpt": plain.excerpt(openings.get(item.pk, "").removeprefix(f"{item.title}\n").lstrip()),
            "reason": each.reason,
        }
        for each, card in zip(
            chosen, _cards(adviser, log_showing(adviser.person, chosen, Channel.PAGE)), strict=True
        )
    ]


def searched(adviser: Adviser, query: str, topic: str, personal: bool, offset: int) -> dict[str, Any]:
    found = search_items(
        adviser.ontology,
        query,
        topic=topic_key(adviser.treatment, topic) if topic else None,
        person=adviser.person if personal else None,
        limit=SEARCH_PAGE,
        offset=offset,
    )
    showings = log_showing(adviser.person, [hit.item for hit in found.hits], Channel.SEARCH)
    cards = [
        card | {"title": hit.title, "excerpt": hit.excerpt, "reason": hit.reason}
        for hit, card in zip(found.hits, _cards(adviser, showings), strict=True)
    ]
    return {"items": cards, "total": found.total, "page": SEARCH_PAGE}


def _cards(adviser: Adviser, showings: Sequence[Showing]) -> list[Card]:
    """The topic is the one that the person gave the item or else the one that it was shown for."""
    ontology, person, snapshot = adviser.ontology, adviser.person, adviser.snapshot
    keys = [showing.item_id for showing in showings]
    opinions, own = opinions_of(person, keys), own_corrections(ontology, person, keys)
    tagged = {item: topics[0].key for item, topics in topics_of(ontology, keys).items() if topics}

    def card(showing: Showing) -> Card:
        item = showing.item
        candidates = own.get(item.pk), showing.topic, tagged.get(item.pk)
        topic = next((key for key in candidates if key is not None and key < len(snapshot.ids)), None)
        return {
            "id": item.pk,
            "authors": item.authors[:LONGEST_AUTHORS],
            "year": item.year,
            "link": click_path(showing),
            "topic": None if topic is None else snapshot.describe(topic),
            "corrected": item.pk in own,
            "verdict": opinions[item.pk].verdict,
            "quality": opinions[item.pk].quality,
        }

    return [card(showing) for showing in showings]
