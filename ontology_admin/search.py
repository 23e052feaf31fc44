"""Type-ahead search over labels, synonyms and ids."""

import heapq
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ontology_admin.formats.records import ConceptRecord


def fold(text: str) -> str:
    """Without case, accents or repeated spaces."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(text.casefold().split())


def search_text(record: ConceptRecord, label: str) -> str:
    """Every name of a concept between line breaks, its shown label first."""
    synonyms = [synonym for texts in record.synonyms.values() for synonym in texts]
    names = dict.fromkeys([label, *record.labels.values(), *synonyms, record.id, *record.alt_ids])
    return "\n" + "\n".join(map(fold, names)) + "\n"


def search(texts: Sequence[str], query: str, among: NDArray[np.bool_], limit: int) -> list[int]:
    """Keys of concepts whose names hold every word: whole names first, then beginnings, then the rest."""
    phrase = fold(query)
    if not phrase:
        return []
    first, *others = phrase.split()
    allowed = among.tolist()
    found = [key for key, text in enumerate(texts) if first in text and allowed[key]]
    for word in others:
        found = [key for key in found if word in texts[key]]

    def closeness(key: int) -> tuple[bool, int]:
        return not texts[key].startswith(phrase, 1), texts[key].index("\n", 1)

    best: dict[int, None] = {}
    for pattern in (f"\n{phrase}\n", f"\n{phrase}", f" {phrase}", ""):
        matching = [key for key in found if pattern in texts[key] and key not in best]
        best.update(dict.fromkeys(heapq.nsmallest(limit - len(best), matching, key=closeness)))
        if len(best) == limit:
            break
    return list(best)
