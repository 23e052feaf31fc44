"""Refuses edits that take an ontology past its limits. One that is past them already can still be edited."""

from itertools import chain

from core import limits
from core.errors import InputError
from ontology_admin.editing.reverting import earlier_states
from ontology_admin.editing.states import Transition
from ontology_admin.editing.workspace import Workspace
from ontology_admin.formats.extent import check_links, depth_of
from ontology_admin.snapshot import Structure


def check_extent(work: Workspace, changes: dict[int, Transition], after: Structure) -> None:
    before = work.snapshot.structure
    if len(after.links) > len(before.links):
        check_links(len(after.links))
    if all(old and old.record.parents == new.record.parents for old, new in changes.values()):
        return
    if (depth := _depth(after)) <= limits.DEPTH:
        return
    restored = (work.snapshot_with(earlier_states(work, at)).structure for at in work.earlier_revisions)
    if all(depth > _depth(earlier) for earlier in chain([before], restored)):
        raise InputError(f"That would make the hierarchy deeper than the limit of {limits.DEPTH:,} levels.")


def _depth(structure: Structure) -> int:
    return depth_of(structure.links, structure.cycle_groups)
