"""What an edit does to a concept, in words."""

from collections.abc import Iterable, Iterator
from typing import Any

from ontology_admin.editing.states import Transition
from ontology_admin.formats.records import ConceptRecord
from ontology_admin.snapshot import Snapshot

Line = tuple[str, str, str]  # what changed, from and to; "" is nothing


def describe_changes(changes: Iterable[tuple[int, Transition]], snapshot: Snapshot) -> list[dict[str, Any]]:
    """For each concept its `status` and `lines`. Other concepts go by their labels in the snapshot."""
    return [_describe(key, transition, snapshot) for key, transition in changes]


def status_of(transition: Transition) -> str:
    before, after = transition
    if after.removed:
        return "changed" if before and before.removed else "merged" if after.record.replaced_by else "removed"
    return "added" if before is None else "restored" if before.removed else "changed"


def most_telling_first(changes: Iterable[tuple[int, Transition]]) -> list[tuple[int, Transition]]:
    """Concepts that come or go, ahead of those that only follow from that."""
    return sorted(changes, key=lambda change: (status_of(change[1]) == "changed", change[0]))


def _describe(key: int, transition: Transition, snapshot: Snapshot) -> dict[str, Any]:
    before, after = transition
    old = before.record if before else ConceptRecord(after.record.id, after.record.iri, after.record.kind)
    lines = [*_text_lines(old, after.record), *_link_lines(old, after.record, snapshot, after.removed)]
    return {
        **snapshot.describe(key),
        "status": status_of(transition),
        "lines": [{"what": what, "from": was, "to": now} for what, was, now in lines if was != now],
    }


def _text_lines(old: ConceptRecord, new: ConceptRecord) -> Iterator[Line]:
    for what, was, now in (
        ("Label", old.labels, new.labels),
        ("Definition", old.definitions, new.definitions),
    ):
        for tag in sorted({*was, *now}):
            yield _tagged(what, tag), was.get(tag, ""), now.get(tag, "")
    for tag in sorted({*old.synonyms, *new.synonyms}):
        yield from _set_lines(_tagged("Synonym", tag), old.synonyms.get(tag, []), new.synonyms.get(tag, []))
    yield from _set_lines("Former id", old.alt_ids, new.alt_ids)
    yield "Kind", old.kind, new.kind
    yield "IRI", old.iri, new.iri
    yield "Status", *("deprecated" if record.deprecated else "in use" for record in (old, new))  # type: ignore[misc]


def _link_lines(old: ConceptRecord, new: ConceptRecord, snapshot: Snapshot, removed: bool) -> Iterator[Line]:
    def label(concept_id: str, origin: str = "asserted") -> str:
        text = concept_id and snapshot.labels[snapshot.index[concept_id]]
        return text if origin == "asserted" else f"{text} ({origin})"

    def pair(what: str, lost: list[str], gained: list[str]) -> Iterator[Line]:
        if len(lost) == len(gained) == 1 and lost != gained:
            yield what, lost[0], gained[0]
        else:
            yield from ((what, text, "") for text in lost)
            yield from ((what, "", text) for text in gained)

    def only_in(one: ConceptRecord, other: ConceptRecord) -> list[str]:
        return [label(*link) for link in one.parents.items() if link not in other.parents.items()]

    yield from pair("Parent", only_in(old, new), only_in(new, old))
    for what, was, now in _set_lines("Equivalent", old.equivalents, new.equivalents):
        yield what, label(was), label(now)
    yield "Merged into" if removed else "Replacement", label(old.replaced_by), label(new.replaced_by)


def _set_lines(what: str, old: list[str], new: list[str]) -> Iterator[Line]:
    yield from ((what, text, "") for text in old if text not in new)
    yield from ((what, "", text) for text in new if text not in old)


def _tagged(what: str, tag: str) -> str:
    return f"{what} ({tag})" if tag else what
