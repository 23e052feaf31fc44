"""Refuses edits that form a cycle. Cycles that came with a file stay, and may be brought back."""

from collections import deque

import numpy as np

from core.errors import InputError
from ontology_admin.editing.reverting import earlier_states
from ontology_admin.editing.workspace import Workspace
from ontology_admin.snapshot import Flags, Keys, Snapshot, Structure

_STEPS_SHOWN = 6


def check_cycles(work: Workspace, after: Snapshot) -> None:
    structure = after.structure
    if structure is work.snapshot.structure:
        return
    cyclic = structure.links[_on_a_cycle(structure, structure.links)]
    if len(cyclic):
        cyclic = cyclic[~_on_a_cycle(work.snapshot.structure, cyclic)]
    for revision in work.earlier_revisions:
        if len(cyclic):
            cyclic = cyclic[
                ~_on_a_cycle(work.snapshot_with(earlier_states(work, revision)).structure, cyclic)
            ]
    if len(cyclic):
        names = [f"“{after.labels[key]}”" for key in _cycle_through(structure, *cyclic[0].tolist())]
        if len(names) > _STEPS_SHOWN:
            names[_STEPS_SHOWN // 2 : -_STEPS_SHOWN // 2] = ["…"]
        raise InputError(f"That would form a cycle: {' under '.join(names)}.")


def _on_a_cycle(structure: Structure, pairs: Keys) -> Flags:
    """Whether each pair of concepts lies on one cycle. Keys that the structure lacks lie on none."""
    unknown = np.arange(len(structure.removed), pairs.max(initial=0) + 1)
    groups = np.concatenate([structure.cycle_groups, unknown])
    return groups[pairs[:, 0]] == groups[pairs[:, 1]]


def _cycle_through(structure: Structure, child: int, parent: int) -> list[int]:
    below, waiting = {parent: child}, deque([parent])
    while child not in below:
        key = waiting.popleft()
        for above in structure.parents(key).tolist():
            if above not in below:
                below[above] = key
                waiting.append(above)
    cycle = [child, below[child]]
    while cycle[-1] != child:
        cycle.append(below[cycle[-1]])
    return cycle[::-1]
