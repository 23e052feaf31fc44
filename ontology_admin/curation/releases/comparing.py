"""What changed from one version of the source files to the next. Local edits play no part here."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import orjson

from ontology_admin.formats.labels import display_label
from ontology_admin.formats.records import ConceptRecord, OntologyDocument
from ontology_admin.formats.wording import examples

CATEGORIES = {
    "added": "Added",
    "removed": "Removed",
    "merged": "Merged",
    "obsoleted": "Deprecated",
    "moved": "Moved",
    "renamed": "Renamed",
    "other": "Other changes",
}


@dataclass(frozen=True)
class Comparison:
    old: dict[str, ConceptRecord]  # of the concepts that differ, those that the old version has
    new: dict[str, ConceptRecord]
    heirs: dict[str, str]  # for a dropped concept, the one that now lists its id as a former id
    links: dict[str, list[str]]  # the parents of every concept in the new version
    changes: dict[str, list[dict[str, str]]]  # readable, by category
    old_size: int
    report: dict[str, Any]

    def old_parents(self, concept: str) -> list[str]:
        if concept in self.old:
            return list(self.old[concept].parents)
        return [] if concept in self.new else self.links.get(concept, [])

    def dump(self) -> bytes:
        return orjson.dumps(self)

    @classmethod
    def load(cls, content: bytes) -> Self:
        stored = orjson.loads(content)
        for side in ("old", "new"):
            stored[side] = {key: ConceptRecord(**record) for key, record in stored[side].items()}
        return cls(**stored)


def compare(old: OntologyDocument, new: OntologyDocument, report: dict[str, Any]) -> Comparison:
    """Changes `new`: an obsolete concept whose id another has just taken over is replaced by that one."""
    claims, earlier_claims = _former_ids(new), _former_ids(old)
    for concept, heir in claims.items() - earlier_claims.items():
        record = new.concepts.get(concept)
        if record and record.deprecated and not record.replaced_by and not new.concepts[heir].deprecated:
            record.replaced_by = heir
    was, now = (
        {key: record for key, record in one.concepts.items() if other.concepts.get(key) != record}
        for one, other in [(old, new), (new, old)]
    )
    heirs = {key: claims[key] for key in was if key not in now and key in claims}
    everything = old.concepts | new.concepts
    changes: dict[str, list[dict[str, str]]] = {category: [] for category in CATEGORIES}
    wording = _Wording(everything, new.language)
    for key in now | was:
        for category, detail in wording.changes(was.get(key), now.get(key), heirs.get(key, "")):
            changes[category].append({"concept": key, "label": wording.label(key), "detail": detail})
    links = {key: list(record.parents) for key, record in new.concepts.items()}
    return Comparison(was, now, heirs, links, changes, len(old.concepts), report)


def position(parent_labels: Iterable[str]) -> str:
    named = examples([f"“{label}”" for label in parent_labels], 5)
    return f"Under {named}" if named else "At the top"


def _former_ids(document: OntologyDocument) -> dict[str, str]:
    """Of two concepts that claim one id, a live one wins."""
    records = sorted(document.concepts.values(), key=lambda record: not record.deprecated)
    return {former: record.id for record in records for former in record.alt_ids if former != record.id}


@dataclass(frozen=True)
class _Wording:
    concepts: Mapping[str, ConceptRecord]
    language: str

    def label(self, concept: str) -> str:
        return display_label(self.concepts[concept], self.language, self.language)

    def place(self, record: ConceptRecord) -> str:
        return examples([f"“{self.label(parent)}”" for parent in record.parents]) or "the top"

    def changes(
        self, old: ConceptRecord | None, new: ConceptRecord | None, heir: str
    ) -> Iterator[tuple[str, str]]:
        if old and new:
            yield from self._differences(old, new)
        elif new:
            yield "added", "Obsolete." if new.deprecated else f"{position(map(self.label, new.parents))}."
        elif heir:
            yield "merged", f"Its feedback goes to “{self.label(heir)}”."
        elif old:
            yield "removed", f"{position(map(self.label, old.parents))} until now."

    def _differences(self, old: ConceptRecord, new: ConceptRecord) -> Iterator[tuple[str, str]]:
        if new.deprecated and not old.deprecated:
            heir = new.replaced_by and f"Its feedback goes to “{self.label(new.replaced_by)}”."
            yield "obsoleted", heir or "It has no replacement, so its feedback stops counting."
            return
        if old.parents.keys() != new.parents.keys():
            yield "moved", f"From {self.place(old)} to {self.place(new)}."
        was = display_label(old, self.language, self.language)
        renamed = was != self.label(new.id)
        if renamed:
            yield "renamed", f"Was “{was}”."
        others = {
            "labels": not renamed and old.labels != new.labels,
            "definition": old.definitions != new.definitions,
            "synonyms": old.synonyms != new.synonyms,
            "equivalents": old.equivalents != new.equivalents,
            "former ids": old.alt_ids != new.alt_ids,
            "status": (old.deprecated, old.replaced_by, old.kind)
            != (new.deprecated, new.replaced_by, new.kind),
        }
        if named := [what for what, differs in others.items() if differs]:
            yield "other", f"Changed: {', '.join(named)}."
