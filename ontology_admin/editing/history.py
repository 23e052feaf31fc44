"""Reading the history: revisions, their changes, and what a curator can undo and redo."""

from typing import Any

from django.db.models import QuerySet

from ontology_admin.editing.diffs import describe_changes, most_telling_first
from ontology_admin.editing.states import transitions_of
from ontology_admin.models import Change, Ontology, Revision
from ontology_admin.snapshot import snapshot_of

UNDO_DEPTH = 200


def revisions_of(ontology: Ontology, key: int | None = None) -> QuerySet[Revision]:
    """Newest first: all, or those that changed the concept with this key."""
    revisions = ontology.revisions.filter(number__lte=ontology.revision).select_related("author")
    if key is not None:
        revisions = revisions.filter(pk__in=Change.objects.filter(key=key).values("revision"))
    return revisions.order_by("-number")


def describe_revision(revision: Revision) -> dict[str, Any]:
    return {
        "revision": revision.number,
        "kind": revision.kind,
        "author": revision.author.get_username() if revision.author else "",
        "time": revision.time,
        "message": revision.message,
        "changed": revision.details.get("changed", 0),
    }


def changes_in(
    ontology: Ontology, revision: Revision, start: int, count: int, key: int | None = None
) -> list[dict[str, Any]]:
    """Part of a revision's readable diff, or its part about one concept."""
    changes = revision.changes.order_by("key") if key is None else revision.changes.filter(key=key)
    transitions = most_telling_first(transitions_of(changes[start : start + count]))
    return describe_changes(transitions, snapshot_of(ontology))


def undo_and_redo(ontology: Ontology, user_id: int | None) -> dict[str, dict[str, Any] | None]:
    """The curator's own revisions that Undo and Redo would revert, each with the message of the edit.

    Both stacks follow from the history, so they outlast the page and are the same in every window.
    """
    own = revisions_of(ontology).filter(author_id=user_id or 0, number__gt=1, details__changed__gt=0)
    undo: list[dict[str, Any]] = []
    redo: list[dict[str, Any]] = []
    for number, message, reverts in reversed(
        own.values_list("number", "message", "details__reverts")[:UNDO_DEPTH]
    ):
        if undo and reverts == undo[-1]["revision"]:
            redo.append({**undo.pop(), "revision": number})
        elif redo and reverts == redo[-1]["revision"]:
            undo.append({**redo.pop(), "revision": number})
        else:
            undo.append({"revision": number, "message": message})
            redo.clear()
    return {"undo": undo[-1] if undo else None, "redo": redo[-1] if redo else None}
