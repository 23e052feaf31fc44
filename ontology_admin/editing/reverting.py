"""Operations that take back one revision, or all since one. History only grows: both are new revisions."""

from dataclasses import fields, replace
from typing import Any

from core.errors import InputError
from ontology_admin.editing.states import (
    State,
    Transition,
    check_revision,
    states_changed_since,
    tombstone,
    transitions_of,
)
from ontology_admin.editing.workspace import Workspace
from ontology_admin.formats.records import ConceptRecord
from ontology_admin.models import Revision


class _Overwritten(Exception):
    """A later revision changed the same value."""


def revert(work: Workspace, revision: int) -> str:
    check_revision(revision, work.snapshot.revision)
    if revision == 1:
        raise InputError("Revision 1 is the start of the history, so it cannot be reverted.")
    reverted = Revision.objects.get(ontology=work.ontology, number=revision)
    transitions = dict(transitions_of(reverted.changes.all()))
    work.load(transitions)
    for key, transition in transitions.items():
        try:
            work.put(_wound_back(work.state(key), transition))
        except _Overwritten:
            raise work.conflict(key, f"since revision {revision}, so that cannot be reverted") from None
    _check_references(work, list(transitions), revision)
    work.earlier_revisions.append(revision - 1)
    return _summary(reverted)


def _summary(reverted: Revision) -> str:
    """Names the first revision of a chain of undos and redos, however long the chain is."""
    original, undoing = reverted, True
    while original.kind == Revision.Kind.REVERT:
        undoing = not undoing
        original = Revision.objects.get(ontology_id=reverted.ontology_id, number=original.details["reverts"])
    return f"{'Undid' if undoing else 'Redid'} revision {original.number}: {original.message}"


def _wound_back(current: State, transition: Transition) -> State:
    """The current state without one transition, keeping what later revisions did to other values."""
    before, after = transition.before or tombstone(transition.after.record), transition.after
    if current == after:
        return before
    if not before.removed == after.removed == current.removed:
        raise _Overwritten
    if _status(before) != _status(after) != _status(current):
        raise _Overwritten
    values = {
        field.name: _value_wound_back(
            *(getattr(state.record, field.name) for state in (current, before, after))
        )
        for field in fields(ConceptRecord)
    }
    values["equivalents"] = sorted(values["equivalents"])
    return State(replace(current.record, **values), current.removed)


def _status(state: State) -> tuple[bool, str]:
    """These two only make sense together."""
    return state.record.deprecated, state.record.replaced_by


def _value_wound_back(current: Any, before: Any, after: Any) -> Any:
    """None stands for a missing entry of a dict."""
    if before == after:
        return current
    if current == after:
        return before
    if isinstance(current, dict):
        names = {**current, **before, **after}
        values = {
            name: _value_wound_back(*(one.get(name) for one in (current, before, after))) for name in names
        }
        return {name: value for name, value in values.items() if value}
    if isinstance(before or after, list):
        as_dicts = (dict.fromkeys(one or [], True) for one in (current, before, after))
        return list(_value_wound_back(*as_dicts))
    raise _Overwritten


def _check_references(work: Workspace, keys: list[int], revision: int) -> None:
    """Nothing may be left pointing to a tombstone."""
    gone = [key for key in keys if work.state(key).removed]
    for other in work.referrers(gone):
        raise work.conflict(
            other, f"and now refers to a concept that reverting revision {revision} would remove"
        )
    targets = {work.snapshot.index[one] for key in keys for one in work.state(key).references()}
    work.load(targets)
    for target in targets:
        if work.state(target).removed:
            raise work.conflict(target, f"and is gone, but reverting revision {revision} needs it")


def restore(work: Workspace, revision: int) -> str:
    check_revision(revision, work.snapshot.revision)
    if work.transitions():
        raise InputError("A restore must be the first operation of its edit.")
    states = earlier_states(work, revision)
    work.load(states)
    for key, state in states.items():
        work.put(state or tombstone(work.record(key)))
    work.earlier_revisions.append(revision)
    return f"Restored the ontology as of revision {revision}"


def earlier_states(work: Workspace, revision: int) -> dict[int, State | None]:
    states = states_changed_since(work.ontology.pk, revision)
    return {key: state for key, state in states.items() if key < len(work.snapshot.ids)}
