"""Working out what an edit would do, without doing it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from core import limits
from core.errors import InputError
from ontology_admin.editing.cycles import check_cycles
from ontology_admin.editing.extent import check_extent
from ontology_admin.editing.operations import apply_operation
from ontology_admin.editing.retiring import redirect, remove_one
from ontology_admin.editing.states import State, Transition, check_revision
from ontology_admin.editing.workspace import Overtaken, Workspace
from ontology_admin.formats.records import ConceptRecord
from ontology_admin.formats.wording import counted
from ontology_admin.models import Ontology
from ontology_admin.signals import checking_edit
from ontology_admin.snapshot import Snapshot, snapshot_of

_WARNINGS_SHOWN = 20


@dataclass(frozen=True)
class Replacement:
    """An edit given as its result, such as a new release. Like an import, it may hold cycles."""

    records: Collection[ConceptRecord] = ()  # new or changed; unchanged ones are ignored
    removed: Collection[str] = ()  # ids; any children that they still have go to their parents
    merged: Mapping[str, str] = field(default_factory=dict)  # old id to the id that now stands for it


Edit = Sequence[Mapping[str, Any]] | Replacement


@dataclass(frozen=True)
class Plan:
    before: Snapshot
    snapshot: Snapshot  # as the ontology would be afterwards
    changes: dict[int, Transition]
    added: list[str]  # the ids of the concepts that operations added, minted or given
    warnings: list[str]
    summary: str

    @property
    def changes_structure(self) -> bool:
        return self.snapshot.structure is not self.before.structure


def plan(ontology: Ontology, edit: Edit, base_revision: int | None = None) -> Plan:
    """What the edit would do to the latest revision. Raises whatever InputError committing it would."""
    ontology.refresh_from_db(fields=["revision"])
    try:
        return plan_on(ontology, edit, base_revision)
    except Overtaken:
        with locked(ontology):
            return plan_on(ontology, edit, base_revision)


@contextmanager
def locked(ontology: Ontology) -> Iterator[None]:
    """A transaction in which nobody else edits this ontology, and its revision is the latest."""
    with transaction.atomic():
        # The weaker lock lets PostgreSQL go on adding rows that refer to the ontology, such as events.
        row = Ontology.objects.select_for_update(no_key=True)
        ontology.refresh_from_db(fields=["revision", "structure_version"], from_queryset=row)
        yield


def plan_on(ontology: Ontology, edit: Edit, base_revision: int | None) -> Plan:
    before = snapshot_of(ontology)
    if base_revision is not None:
        check_revision(base_revision, before.revision)
    work = Workspace(ontology, before, base_revision)
    summary = _replace(work, edit) if isinstance(edit, Replacement) else _operate(work, edit)
    changes = work.transitions()
    for key in changes:
        work.check_unchanged(key)
    after = work.snapshot_with({key: change.after for key, change in changes.items()})
    if not isinstance(edit, Replacement):
        check_cycles(work, after)
    check_extent(work, changes, after.structure)
    checking_edit.send(Ontology, ontology=ontology, before=before, after=after)
    warnings = list(dict.fromkeys(work.warnings))
    if len(warnings) > _WARNINGS_SHOWN:
        warnings[_WARNINGS_SHOWN:] = [f"And {counted(len(warnings) - _WARNINGS_SHOWN, 'more warning')}."]
    return Plan(before, after, changes, work.added, warnings, summary)


def _operate(work: Workspace, operations: Sequence[Mapping[str, Any]]) -> str:
    if not 0 < len(operations) <= limits.BATCH_ROWS:
        raise InputError(f"An edit has from 1 to {limits.BATCH_ROWS:,} operations.")
    names = (*given.values() for given in operations if isinstance(given, Mapping))
    work.load(
        work.snapshot.index[name] for name in names if isinstance(name, str) and name in work.snapshot.index
    )
    sentences = []
    for number, given in enumerate(operations, 1):
        try:
            sentences.append(apply_operation(work, given))
        except InputError as error:
            raise (type(error)(f"Operation {number}: {error}") if len(operations) > 1 else error) from None
    first, *others = dict.fromkeys(sentences)
    return f"{first}, and {counted(len(others), 'more change')}" if others else first


def _replace(work: Workspace, replacement: Replacement) -> str:
    def key_of(concept_id: str) -> int:
        key = work.key_of(concept_id)
        if key is None:
            raise InputError(f"The edit refers to {concept_id}, which is no concept.")
        return key

    keys = [work.put(State(record)) for record in replacement.records]
    named = [*replacement.removed, *replacement.merged, *replacement.merged.values()]
    targets = {key_of(other) for key in keys for other in work.state(key).references()}
    work.load(map(key_of, named))
    for old, heir in replacement.merged.items():
        if (survivor := work.find(heir)) != key_of(old):
            redirect(work, key_of(old), survivor)
    # A record may also refer to a concept that was merged or removed earlier.
    was_removed = work.snapshot.structure.removed
    earlier = [key for key in sorted(targets) if key < len(was_removed) and was_removed[key]]
    for key in earlier:
        if (state := work.state(key)).removed and state.record.replaced_by:
            redirect(work, key, work.find(state.record.replaced_by))
        elif state.removed:
            remove_one(work, key)
    for key in map(key_of, replacement.removed):
        if not work.state(key).removed:
            remove_one(work, key)
    return f"Changed {counted(len(work.transitions()), 'concept')}"
