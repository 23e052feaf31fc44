"""Searching an ontology's items."""

from dataclasses import dataclass

import numpy as np
from django.db.models.functions import Left

from core.errors import InputError
from ontology_admin.models import Ontology
from propagation.engine.arrays import Ints
from propagation.imports.sql import among
from propagation.models import Item, Person
from recommender.library.excerpts import Highlighter, Parts
from recommender.library.index import full_text_index
from recommender.library.query import Term, parse_query, with_open_end
from recommender.library.shelf import shelf_of
from recommender.library.topics import Topic, items_below, topic_key, topics_of
from recommender.recommending import rerank

MOST_HITS = 200
SCORED = 2000  # scoring takes most of a search's time
RERANKED = 200
EXCERPT_SEARCH_CHARACTERS = 30_000


@dataclass(frozen=True)
class Hit:
    """`title` and `excerpt` are pieces of plain text, each with whether it matched the query."""

    item: Item
    title: Parts
    excerpt: Parts
    topics: list[Topic]
    reason: str = ""  # why the person's profile put it here

    @property
    def snippet(self) -> str:
        return "".join(text for text, _ in self.excerpt)


@dataclass(frozen=True, eq=False)
class Found:
    hits: list[Hit]
    keys: Ints  # of all the results, on every page

    @property
    def total(self) -> int:
        return len(self.keys)


def search_items(
    ontology: Ontology,
    query: str,
    *,
    topic: int | str | None = None,
    person: Person | None = None,
    untagged: bool = False,
    limit: int = 20,
    offset: int = 0,
) -> Found:
    """The best matches first or, for an empty query, the newest items.

    `topic` is a concept's key or name, and includes its descendants. With `person`, the first
    `RERANKED` results are put in the order of their profile.
    """
    if not 1 <= limit <= MOST_HITS or offset < 0:
        raise InputError(f"limit must be from 1 to {MOST_HITS}, and offset must not be negative.")
    shelf, terms = shelf_of(ontology), parse_query(query)
    items = shelf.items[::-1]
    if (key := topic_key(ontology, topic)) is not None:
        items = _also_in(items, items_below(ontology, shelf, key))
    if untagged:
        items = shelf.untagged(items)
    if query.strip():
        terms, items = _matches(terms, items)
    reasons: dict[int, str] = {}
    if person and offset < RERANKED and len(items):
        reasons = {pick.item.pk: pick.reason for pick in rerank(ontology, person, items[:RERANKED].tolist())}
        items = _first(list(reasons), items)
    return Found(_hits(ontology, items[offset : offset + limit].tolist(), terms, reasons), items)


def _also_in(items: Ints, others: Ints) -> Ints:
    return items[np.isin(items, others)]


def _first(leading: list[int] | Ints, items: Ints) -> Ints:
    return np.concatenate([np.array(leading, np.int64), items[~np.isin(items, leading)]])


def _matches(terms: list[Term], among_items: Ints) -> tuple[list[Term], Ints]:
    """Of very many matches only `SCORED` are scored: those that match in their heading, then the newest."""
    if not terms:
        return terms, among_items[:0]
    index = full_text_index()
    items = _also_in(among_items, index.matching(terms))
    if not len(items) and (loosened := with_open_end(terms)) != terms:
        terms, items = loosened, _also_in(among_items, index.matching(loosened))
    if len(items) > SCORED:
        items = _first(_also_in(items, index.matching(terms, in_heading=True)), items)
    return terms, _first(index.ranked(terms, items[:SCORED].tolist()), items) if len(items) else items


def _hits(ontology: Ontology, keys: list[int], terms: list[Term], reasons: dict[int, str]) -> list[Hit]:
    rows = Item.objects.filter(pk__in=among(keys)).defer("text")
    items = {item.pk: item for item in rows.annotate(opening=Left("text", EXCERPT_SEARCH_CHARACTERS))}
    topics, highlighter = topics_of(ontology, keys), Highlighter(terms)
    return [
        Hit(
            item,
            highlighter.parts(str(item)),
            highlighter.excerpt(item.opening.removeprefix(f"{item.title}\n").lstrip()),
            topics[key],
            reasons.get(key, ""),
        )
        for key in keys
        if (item := items.get(key))
    ]
