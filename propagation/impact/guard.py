"""Refuses an edit that would take a context's surface away or make it contradict itself."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

from core.errors import InputError
from ontology_admin.models import Ontology
from ontology_admin.snapshot import Snapshot, Structure
from propagation.profiles.setup import hierarchy_of


def check_surfaces(ontology: Ontology, before: Snapshot, after: Snapshot, **_: Any) -> None:
    if after.structure is before.structure:
        return
    for name, stored in ontology.contexts.values_list("name", "surface"):
        surface = {before.index[concept]: specificity for concept, specificity in stored.items()}
        for key in surface:
            holder = live_successor(before.structure, key)
            if holder >= 0 and live_successor(after.structure, key) < 0:
                raise InputError(
                    f"“{before.labels[holder]}” is on the surface of the context “{name}”, which would lose "
                    "it. Take it off that surface first, or merge it into the concept that takes its place."
                )
        if len(set(surface.values())) > 1:
            _check_specificities(name, surface, before, after)


def live_successor(structure: Structure, key: int) -> int:
    """The concept that gets this one's feedback, or -1. Unlike `Hierarchy.target`, it builds nothing."""
    seen = set()
    while key >= 0 and (structure.removed[key] or structure.deprecated[key]):
        seen.add(key)
        key = -1 if (heir := int(structure.successor[key])) in seen else heir
    return key


def _check_specificities(name: str, surface: Mapping[int, int], before: Snapshot, after: Snapshot) -> None:
    if (clashes := _clashes(surface, after)) and (clashes := clashes - _clashes(surface, before)):
        one, other = min(clashes)
        raise InputError(
            f"“{before.labels[one]}” and “{before.labels[other]}” would become one concept, but the context "
            f"“{name}” gives them the specificities {surface[one]} and {surface[other]}. "
            "Give them the same one there first."
        )


def _clashes(surface: Mapping[int, int], snapshot: Snapshot) -> set[tuple[int, int]]:
    """Pairs that are merged, equivalent or on one cycle, with different specificities."""
    hierarchy = hierarchy_of(snapshot)
    groups: dict[int, list[int]] = {}
    for key in sorted(surface):
        if hierarchy.target[key] >= 0:
            groups.setdefault(hierarchy.group[hierarchy.target[key]], []).append(key)
    pairs = (*combinations(keys, 2) for keys in groups.values())
    return {(one, other) for one, other in pairs if surface[one] != surface[other]}
