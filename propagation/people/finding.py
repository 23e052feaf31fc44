"""Searching the roster."""

from typing import NamedTuple

import numpy as np
import orjson

from core.memo import Memo
from ontology_admin.search import fold
from propagation.profiles.roster import Numbers, Roster


class _Folded(NamedTuple):
    ids: list[str]
    with_attributes: list[str]


_folded: Memo[_Folded] = Memo(size=4)


def find_people(roster: Roster, query: str) -> Numbers:
    """People whose id or attribute values hold every word: the exact id first, then ids that begin so."""
    phrase = fold(query)
    if not phrase:
        return np.arange(len(roster))
    ids, texts = _folded.get(roster, lambda: _fold_all(roster))
    first, *others = phrase.split()
    found = [number for number, text in enumerate(texts) if first in text]
    for word in others:
        found = [number for number in found if word in texts[number]]
    exact = roster.index.get(query, roster.index.get(query.strip()))

    def closeness(number: int) -> int:
        ident = ids[number]
        return -(number == exact) - (ident == phrase) - ident.startswith(phrase) - (phrase in ident)

    return np.array(sorted(found, key=closeness), np.int64)


def _fold_all(roster: Roster) -> _Folded:
    ids = list(map(fold, roster.ids))
    values = {text: fold(" ".join(orjson.loads(text).values())) for text in set(roster.attribute_texts)}
    texts = [f"{ident}\n{values[text]}" for ident, text in zip(ids, roster.attribute_texts, strict=True)]
    return _Folded(ids, texts)
