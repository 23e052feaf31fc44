"""Labels in the language that a curator chose."""

from collections.abc import Callable
from typing import NamedTuple

import orjson

from core.memo import Memo
from ontology_admin.formats.labels import pick_text
from ontology_admin.models import Concept, Ontology
from ontology_admin.snapshot import Snapshot
from ontology_admin.store import json_text


class Translations(NamedTuple):
    revision: int
    languages: frozenset[str]
    labels: dict[int, dict[str, str]]  # only of concepts with several, since the snapshot has the rest


_latest: Memo[Translations] = Memo(size=8)


def translations_of(ontology: Ontology) -> Translations:
    """Reads only the concepts changed since the last call."""
    known = _latest.peek(ontology.uid) or Translations(0, frozenset(), {})
    if known.revision >= ontology.revision:
        return known
    languages, labels = set(known.languages), dict(known.labels)
    changed = Concept.objects.filter(ontology=ontology, changed_in__gt=known.revision)
    for key, text in changed.values_list("key", json_text("labels")):
        labels[key] = orjson.loads(text)
        languages.update(labels[key])
        if len(labels[key]) < 2:
            del labels[key]
    return _latest.put(ontology.uid, Translations(ontology.revision, frozenset(languages - {""}), labels))


def labeller(ontology: Ontology, snapshot: Snapshot, language: str) -> Callable[[int], str]:
    """A function from a concept's key to its label."""
    if language in ("", ontology.language):
        return snapshot.labels.__getitem__
    several = translations_of(ontology).labels

    def label(key: int) -> str:
        return (
            pick_text(several[key], language, ontology.language) if key in several else snapshot.labels[key]
        )

    return label
