"""A surface as users name it, and a stored one as it stands after edits to the ontology."""

from collections.abc import Mapping
from typing import NamedTuple

from core import limits
from core.errors import InputError
from ontology_admin.snapshot import Snapshot
from propagation.profiles.setup import hierarchy_of, scope_of


class CurrentSurface(NamedTuple):
    surface: dict[str, int]
    notes: list[str]  # a sentence for each stored concept that is no longer live


def checked_surface(snapshot: Snapshot, given: Mapping[str, int]) -> dict[str, int]:
    """The specificity for the id of each live concept that `given` names."""
    if len(given) > limits.SURFACE_CONCEPTS:
        raise InputError(f"A surface has at most {limits.SURFACE_CONCEPTS:,} concepts.")
    target = hierarchy_of(snapshot).target
    surface: dict[str, int] = {}
    for name, specificity in given.items():
        key = target[snapshot.names.resolve(name)]
        if key < 0:
            raise InputError(f"“{name}” is removed or deprecated, so it cannot be on the surface.")
        if surface.setdefault(snapshot.ids[key], specificity) != specificity:
            raise InputError(f"The surface gives “{snapshot.labels[key]}” two different specificities.")
    scope_of(snapshot, surface)  # it checks the specificities
    return surface


def current_surface(snapshot: Snapshot, stored: Mapping[str, int]) -> CurrentSurface:
    """Merged and replaced concepts give way to their successors, and withdrawn ones are left out."""
    hierarchy = hierarchy_of(snapshot)
    surface = {concept: given for concept, given in stored.items() if hierarchy.live[snapshot.index[concept]]}
    notes = []
    for key in sorted(snapshot.index[concept] for concept in stored.keys() - surface.keys()):
        label, successor = snapshot.labels[key], hierarchy.target[key]
        if successor < 0:
            notes.append(f"“{label}” was on the surface, but is now removed or deprecated and is ignored.")
            continue
        surface.setdefault(snapshot.ids[successor], stored[snapshot.ids[key]])
        notes.append(f"“{snapshot.labels[successor]}” has taken the place of “{label}” on the surface.")
    if stored and not surface:
        notes.append("With no surface concept left, the whole hierarchy is relevant.")
    return CurrentSurface(surface, notes)
