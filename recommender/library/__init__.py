"""The library: adding documents, searching items, and reading access logs."""

from recommender.library.adding import add_document
from recommender.library.fetching import add_url, allowed_hosts, known_or_fetchable, start_fetch
from recommender.library.searching import Found, Hit, search_items

__all__ = [
    "Found",
    "Hit",
    "add_document",
    "add_url",
    "allowed_hosts",
    "known_or_fetchable",
    "search_items",
    "start_fetch",
]
