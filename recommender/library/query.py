"""What a user typed, as terms that hold only letters and digits and so are safe in either index's syntax."""

import re
import unicodedata
from typing import NamedTuple

from core import limits
from core.errors import InputError

SHORTEST_PREFIX = 3
PIECE = re.compile(r'(-?)(?:["“”„]([^"“”„]*)["“”]?|([^\s"“”„]+))')
WORD = re.compile(r"[^\W_]+")
FILLERS = frozenset({"a", "an", "and", "are", "by", "for", "in", "is", "of", "on", "or", "the", "to", "with"})


class Term(NamedTuple):
    """Words that must stand side by side."""

    words: tuple[str, ...]
    is_prefix: bool = False
    is_excluded: bool = False


def parse_query(query: str) -> list[Term]:
    """Wanted terms come first. Without any, nothing can match."""
    if len(query) > limits.QUERY_CHARACTERS:
        raise InputError(f"Search for at most {limits.QUERY_CHARACTERS:,} characters.")
    terms = []
    for minus, phrase, bare in PIECE.findall(unicodedata.normalize("NFC", query).lower()):
        if words := tuple(WORD.findall(phrase or bare)):
            terms.append(Term(words, bare.endswith("*") and len(words[-1]) >= SHORTEST_PREFIX, bool(minus)))
    wanted = [term for term in dict.fromkeys(terms) if not term.is_excluded]
    wanted = [term for term in wanted if not FILLERS.issuperset(term.words)] or wanted
    terms = wanted and wanted + [term for term in terms if term.is_excluded]
    if sum(len(term.words) for term in terms) > limits.QUERY_WORDS:
        raise InputError(f"Search for at most {limits.QUERY_WORDS} words.")
    return terms


def with_open_end(terms: list[Term]) -> list[Term]:
    """The same, with the last wanted word taken as half typed."""
    last = next((term for term in reversed(terms) if not term.is_excluded), None)
    return [
        term._replace(is_prefix=True) if term is last and len(term.words[-1]) >= SHORTEST_PREFIX else term
        for term in terms
    ]
