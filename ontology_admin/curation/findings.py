"""What a quality check gives: rows that are counted at once and described a page at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.http import urlencode

from ontology_admin.models import Ontology
from ontology_admin.snapshot import Snapshot

Fix = dict[str, Any]
Description = tuple[int, str, list[Fix]]  # the concept's key, what is wrong, and the ways to mend it


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    explanation: str
    found: Sequence[Any]
    describe: Callable[[Any], Description]
    serious: bool = False  # it distorts profiles, rather than being untidy


def by_editing(title: str, concept: str, dialog: str = "") -> Fix:
    """A fix that needs a decision, which is taken in the editor."""
    return {"title": title, "concept": concept, "do": dialog}


def by_operations(title: str, *operations: Mapping[str, Any]) -> Fix:
    return {"title": title, "operations": list(operations)}


def editor_address(ontology: Ontology, concept: str, dialog: str = "") -> str:
    query = {"concept": concept, "do": dialog} if dialog else {"concept": concept}
    return f"{reverse('editor:editor', args=[ontology.slug])}?{urlencode(query)}"


def describe_findings(
    ontology: Ontology, snapshot: Snapshot, check: Check, found: Sequence[Any]
) -> list[dict[str, Any]]:
    """Each fix has either the `operations` that make it or the `url` at which to make it."""

    def addressed(fix: Fix) -> Fix:
        if "operations" in fix:
            return fix
        return {"title": fix["title"], "url": editor_address(ontology, fix["concept"], fix["do"])}

    return [
        {**snapshot.describe_with_parent(key), "detail": detail, "fixes": [addressed(fix) for fix in fixes]}
        for key, detail, fixes in map(check.describe, found)
    ]
