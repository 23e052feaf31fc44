"""Type-ahead search over labels, synonyms and ids."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import compress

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
    synonyms = [*texts for texts in record.synonyms.values()]
    names = dict.fromkeys([label, *record.labels.values(), *synonyms, record.id, *record.alt_ids])
    return "\n" + "\n".join(map(fold, names)) + "\n"


def search(texts: Sequence[str], query: str, among: NDArray[np.bool_], limit: int) -> list[int]:
    """Keys of concepts whose names hold every word: whole names first, then beginnings, then the rest."""
    phrase = fold(query)
    if not phrase:
        return []
    first, *others = sorted(phrase.split(), key=len, reverse=True)
    found = [key for key, text in compress(enumerate(texts), among.tolist()) if first in text]
    for word in others:
        found = [key for key in found if word in texts[key]]
    best: dict[int, None] = {}
    for tier in _tiers(texts, found, phrase):
        lengths = np.array([texts[key].index("\n", 1) for key in tier], np.int32)
        best.update(dict.fromkeys(tier[at] for at in np.argsort(lengths, kind="stable")[:limit]))
        if len(best) >= limit:
            break
    return list(best)[:limit]


def _tiers(texts: Sequence[str], found: list[int], phrase: str) -> Iterator[list[int]]:
    """Ever looser matches, each worked out only if those before it were too few. Labels lead other names."""
    beginning, whole, word = f"\n{phrase}", f"\n{phrase}\n", f" {phrase}"
    named = [key for key in found if whole in texts[key]]
    yield [key for key in named if texts[key].startswith(whole)]
    yield named
    yield [key for key in found if texts[key].startswith(beginning)]
    yield [key for key in found if beginning in texts[key]]
    yield [key for key in found if word in texts[key]]
    yield found
