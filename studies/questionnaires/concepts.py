"""A questionnaire's concepts, as the ontology has them today."""

from collections import Counter
from collections.abc import Iterable

from core import limits
from core.errors import InputError
from ontology_admin.snapshot import Snapshot
from propagation.profiles.setup import hierarchy_of, scope_of


def surviving(snapshot: Snapshot, keys: Iterable[int]) -> list[int]:
    """In order and once each. A merged or replaced concept becomes its successor; a removed one drops out."""
    targets = hierarchy_of(snapshot).target[list(keys)].tolist()
    return [key for key in dict.fromkeys(targets) if key >= 0]


def live_key(snapshot: Snapshot, name: str) -> int:
    found = surviving(snapshot, [snapshot.names.resolve(name)])
    if not found:
        raise InputError(f"The concept “{name}” has been removed or deprecated, so it cannot be asked about.")
    return found[0]


def below(snapshot: Snapshot, name: str, *, leaves: bool) -> list[int]:
    """A concept's children, or all the leaves below it, by label."""
    scope, key = scope_of(snapshot, {}), live_key(snapshot, name)
    found = scope.branch(key) if leaves else scope.children(key)
    if leaves:
        found = found[scope.is_leaf[found]]
    if len(found) > limits.QUESTIONNAIRE_CONCEPTS:
        raise InputError(
            f"That is {len(found):,} concepts, "
            f"and a questionnaire holds at most {limits.QUESTIONNAIRE_CONCEPTS:,}. "
            "Choose a narrower branch."
        )
    return sorted(found.tolist(), key=lambda key: snapshot.labels[key].casefold())


def shown_labels(snapshot: Snapshot, keys: list[int]) -> dict[int, str]:
    """Namesakes get their parent's label, so that participants can tell them apart."""
    uses = Counter(snapshot.labels[key].casefold() for key in keys)

    def shown(key: int) -> str:
        label = snapshot.labels[key]
        parent = uses[label.casefold()] > 1 and snapshot.describe_with_parent(key)["parent"]
        return f"{label} ({parent})" if parent else label

    return {key: shown(key) for key in keys}


def fate(snapshot: Snapshot, key: int) -> str:
    """What has become of a concept that is no longer asked."""
    successor = surviving(snapshot, [key])
    if not successor:
        return "removed from the ontology"
    return "no longer asked" if successor[0] == key else f"now part of {snapshot.labels[successor[0]]}"
