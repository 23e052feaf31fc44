"""The one function through which an ontology changes."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from core.access import Account
from core.bulk import insert_rows
from core.errors import InputError
from ontology_admin.editing.planning import Edit, Plan, Replacement, locked, plan_on
from ontology_admin.editing.states import dump_state
from ontology_admin.formats.collector import collector_paused
from ontology_admin.models import Change, Concept, Ontology, Revision
from ontology_admin.signals import edit_committed
from ontology_admin.snapshot import remember, snapshot_of
from ontology_admin.store import ROW_FIELDS, concept_row, concepts_with_keys


def commit(
    ontology: Ontology,
    edit: Edit,
    *,
    author: Account | None = None,
    message: str = "",
    base_revision: int | None = None,
    kind: str = "",
    details: Mapping[str, Any] | None = None,
) -> tuple[Revision | None, Plan]:
    """Plans the edit under the ontology's lock, and stores it with its revision, all or nothing.

    An edit that changes nothing makes no revision, unless it is given a `kind`. With `base_revision`, it
    raises ConflictError if a concept that it touches has changed since. `ontology` is brought up to date.
    To store more with the revision, call this inside a transaction of your own.
    """
    snapshot_of(ontology)  # a first load is slow, and must not hold the lock
    with locked(ontology), collector_paused():
        planned = plan_on(ontology, edit, base_revision)
        if not planned.changes and not kind:
            return None, planned
        own_kind, own_details = _classify(ontology, edit)
        revision = Revision.objects.create(
            ontology=ontology,
            number=ontology.revision + 1,
            author_id=author.pk if author else None,
            message=message or planned.summary,
            kind=kind or own_kind,
            details={
                "summary": planned.summary,
                "changed": len(planned.changes),
                **own_details,
                **(details or {}),
            },
        )
        _store(ontology, revision, planned)
        transaction.on_commit(lambda: _announce(ontology, revision, planned), robust=True)
    return revision, planned


def _classify(ontology: Ontology, edit: Edit) -> tuple[str, dict[str, int]]:
    if isinstance(edit, Replacement) or not any(step["op"] in ("revert", "restore") for step in edit):
        return Revision.Kind.EDIT, {}
    if len(edit) == 1:
        number = int(float(edit[0]["revision"]))
        if edit[0]["op"] == "revert":
            return Revision.Kind.REVERT, {"reverts": number}
        return Revision.Kind.RESTORE, {"restores": number}
    # Which source files are in force follows from revisions that do nothing but revert or restore.
    if ontology.revisions.filter(kind=Revision.Kind.RELEASE).exists():
        raise InputError("This ontology has had a new release, so send a revert or restore on its own.")
    return Revision.Kind.EDIT, {}


def _store(ontology: Ontology, revision: Revision, planned: Plan) -> None:
    changes = planned.changes.items()
    for outdated in concepts_with_keys(ontology.pk, planned.changes):
        outdated.delete()
    rows = [
        concept_row(ontology, key, after.record, revision.number, removed=after.removed)
        for key, (_, after) in changes
    ]
    insert_rows(Concept, ROW_FIELDS, rows)
    history = [(revision.pk, key, dump_state(before), dump_state(after)) for key, (before, after) in changes]
    insert_rows(Change, ("revision", "key", "before", "after"), history)
    ontology.revision = revision.number
    if planned.changes_structure:
        ontology.structure_version = revision.number
    ontology.save(update_fields=["revision", "structure_version"])


def _announce(ontology: Ontology, revision: Revision, planned: Plan) -> None:
    remember(ontology, planned.snapshot)
    edit_committed.send(
        Ontology, ontology=ontology, revision=revision, before=planned.before, after=planned.snapshot
    )
