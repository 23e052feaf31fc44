"""Operations on a concept's links to its parents. Each returns a sentence that says what it did."""

from core.errors import InputError
from ontology_admin.editing.workspace import Workspace
from ontology_admin.formats.records import Origin


def find_parent(work: Workspace, name: str) -> int:
    """A concept that is to get a child. Its own record stays as it is, so others may edit it meanwhile."""
    key = work.find(name)
    if work.record(key).kind == "instance":
        raise InputError(f"{work.named(key)} is an instance, so nothing can go under it.")
    if work.record(key).deprecated:
        work.warnings.append(f"The new parent {work.named(key)} is deprecated.")
    return key


def link(work: Workspace, concept: str, parent: str) -> str:
    key, above = work.claim(concept), find_parent(work, parent)
    _attach(work, key, above)
    return f"Linked {work.named(key)} to the parent {work.named(above)}"


def unlink(work: Workspace, concept: str, parent: str) -> str:
    key, above = work.claim(concept), work.find(parent)
    _detach(work, key, above)
    if not work.record(key).parents:
        _check_can_be_root(work, key)
        work.warnings.append(f"{work.named(key)} has no other parent, so it goes to the top.")
    return f"Unlinked {work.named(key)} from {work.named(above)}"


def move(work: Workspace, concept: str, to: str | None, source: str | None = None) -> str:
    key = work.claim(concept)
    parents = work.record(key).parents
    if not source and len(parents) > 1:
        raise InputError(f"{work.named(key)} has several parents. Say in “from” which one it leaves.")
    origin = ""
    if source := source or next(iter(parents), None):
        old = work.find(source)
        _detach(work, key, old)
        origin = f" from {work.named(old)}"
    if to:
        new = find_parent(work, to)
        _attach(work, key, new)
        return f"Moved {work.named(key)}{origin} to {work.named(new)}"
    if work.record(key).parents:
        work.warnings.append(f"{work.named(key)} stays under its other parents.")
    else:
        _check_can_be_root(work, key)
    return f"Moved {work.named(key)}{origin} to the top"


def _check_can_be_root(work: Workspace, key: int) -> None:
    if work.record(key).kind == "instance":
        raise InputError(f"{work.named(key)} is an instance and needs a class. Move or remove it instead.")


def _attach(work: Workspace, key: int, parent: int) -> None:
    if key == parent:
        raise InputError(f"{work.named(key)} cannot be its own parent: that would form a cycle.")
    parents, parent_id = work.record(key).parents, work.record(parent).id
    if parents.get(parent_id) == "asserted":
        work.warnings.append(f"{work.named(key)} is under {work.named(parent)} already.")
    work.update(key, parents={**parents, parent_id: "asserted"})


def _detach(work: Workspace, key: int, parent: int) -> None:
    parents = dict(work.record(key).parents)
    origin = parents.pop(work.record(parent).id, None)
    if origin is None:
        raise InputError(f"{work.named(parent)} is not a parent of {work.named(key)}.")
    if origin != "asserted":
        work.warnings.append(
            f"The link from {work.named(key)} to {work.named(parent)} is {origin}. It follows from "
            "definitions in the source file, so reasoning or a new import can bring it back."
        )
    work.update(key, parents=parents)


def joined_links(own: dict[str, Origin], gained: dict[str, Origin]) -> dict[str, Origin]:
    """Both sets of links. A link in both has the firmer of its two origins."""
    firmness = ("inferred", "derived", "asserted").index
    return own | {
        parent: max(origin, own.get(parent, origin), key=firmness) for parent, origin in gained.items()
    }
