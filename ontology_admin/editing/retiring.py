"""Operations that merge, deprecate or remove concepts. Each returns a sentence that says what it did."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from core.errors import InputError
from ontology_admin.editing.links import joined_links
from ontology_admin.editing.states import tombstone
from ontology_admin.editing.workspace import Workspace
from ontology_admin.formats.records import ConceptRecord, Origin
from ontology_admin.formats.wording import counted


def merge(work: Workspace, concept: str, into: str) -> str:
    key, heir = work.claim(concept), work.claim(into)
    gone, kept = work.record(key), work.record(heir)
    if key == heir:
        raise InputError(f"{work.named(key)} cannot be merged into itself.")
    if kept.deprecated:
        raise InputError(f"{work.named(heir)} is deprecated, so nothing can be merged into it.")
    if kept.kind == "instance" and gone.kind == "class":
        raise InputError(
            f"The class {work.named(key)} cannot be merged into the instance {work.named(heir)}."
        )
    # A parent that lies below the heir leads up to it already, so the heir does not gain it.
    parents = {
        parent: origin
        for parent, origin in gone.parents.items()
        if kept.id not in _with_ancestors(work, parent)
    }
    _check_not_far_above(work, key, heir)
    work.update(heir, parents=joined_links(kept.parents, parents), **_joined_texts(kept, gone))
    redirect(work, key, heir)
    return f"Merged {work.named(key)} into {work.named(heir)}"


def _check_not_far_above(work: Workspace, key: int, heir: int) -> None:
    """The concepts in between would end up both above and below the heir."""
    gone, kept = work.record(key), work.record(heir)
    for parent in kept.parents.keys() - {gone.id}:
        above = _with_ancestors(work, parent)
        if gone.id in above and kept.id not in above:
            raise InputError(
                f"{work.named(heir)} lies several levels below {work.named(key)}, so that would form a "
                f"cycle. Merge them the other way round, or first move {work.named(heir)} directly under "
                f"{work.named(key)}."
            )


def _with_ancestors(work: Workspace, concept_id: str) -> set[str]:
    work.load(_stored_ancestors(work, concept_id))
    found, waiting = {concept_id}, [concept_id]
    while waiting:
        if (key := work.key_of(waiting.pop())) is not None:
            fresh = work.record(key).parents.keys() - found
            found |= fresh
            waiting += fresh
    return found


def _stored_ancestors(work: Workspace, concept_id: str) -> set[int]:
    """The keys of a concept and its ancestors as they were before the edit."""
    start = work.snapshot.index.get(concept_id)
    found: set[int] = set()
    level = set() if start is None else {start}
    while level:
        found |= level
        level = {int(up) for key in level for up in work.snapshot.structure.parents(key)} - found
    return found


def _joined_texts(kept: ConceptRecord, gone: ConceptRecord) -> dict[str, Any]:
    """The other concept's names become synonyms, and its definitions fill gaps."""
    synonyms = dict(kept.synonyms)
    for language in {**gone.labels, **gone.synonyms}:
        names = [gone.labels.get(language, ""), *gone.synonyms.get(language, [])]
        gained = [name for name in names if name and name != kept.labels.get(language)]
        if gained:
            synonyms[language] = _distinct([*synonyms.get(language, []), *gained])
    return {"synonyms": synonyms, "definitions": gone.definitions | kept.definitions}


def redirect(work: Workspace, key: int, heir: int) -> None:
    """Leaves a tombstone that points to the heir, which takes its place wherever it was referred to."""
    gone, kept = work.record(key), work.record(heir)
    work.update(
        heir,
        alt_ids=_distinct([*kept.alt_ids, gone.id, *gone.alt_ids], but=kept.id),
        equivalents=sorted({*kept.equivalents, *gone.equivalents} - {kept.id}),
    )
    work.put(tombstone(gone, kept.id))
    for other in work.referrers([key]):
        record = work.record(other)
        parents = dict(record.parents)
        if (origin := parents.pop(gone.id, None)) and other != heir:
            parents = joined_links(parents, {kept.id: origin})
        equivalents = {kept.id if one == gone.id else one for one in record.equivalents} - {record.id}
        replaced_by = kept.id if record.replaced_by == gone.id else record.replaced_by
        replaced_by = "" if replaced_by == record.id else replaced_by
        work.update(other, parents=parents, equivalents=sorted(equivalents), replaced_by=replaced_by)


def _distinct(texts: Iterable[str], but: str = "") -> list[str]:
    return [text for text in dict.fromkeys(texts) if text != but]


def remove(work: Workspace, concept: str, branch: bool = False) -> str:
    key = work.claim(concept)
    if not branch:
        remove_one(work, key)
        return f"Removed {work.named(key)}"
    doomed = _branch(work, key)
    _bury(work, doomed, {})
    below = f" and {counted(len(doomed) - 1, 'concept')} below it" if len(doomed) > 1 else ""
    return f"Removed {work.named(key)}{below}"


def remove_one(work: Workspace, key: int) -> None:
    _bury(work, {key}, work.record(key).parents)


def _branch(work: Workspace, top: int) -> set[int]:
    """A concept and its descendants, but for those that also hang elsewhere in the hierarchy."""
    children = defaultdict(list)
    for key in work.descendants(top, work.record(top).id) - {top}:
        for parent in work.record(key).parents:
            children[parent].append(key)

    def below(starts: Iterable[int]) -> set[int]:
        found = set(starts)
        waiting = list(found)
        while waiting:
            fresh = set(children[work.record(waiting.pop()).id]) - found
            found |= fresh
            waiting += fresh
        return found

    inside = below([top])
    ids = {work.record(key).id for key in inside}
    staying = below(key for key in inside - {top} if not ids.issuperset(work.record(key).parents))
    if staying:
        work.warnings.append(f"Kept {counted(len(staying), 'concept')} with another way to the top.")
    return inside - staying


def _bury(work: Workspace, keys: Collection[int], inherited: dict[str, Origin]) -> None:
    """Leaves tombstones, gives their children the inherited parents, and drops other references to them."""
    ids = {work.record(key).id for key in keys}
    for key in keys:
        work.put(tombstone(work.record(key)))
    for other in work.referrers(keys):
        record, removed = work.state(other)
        parents = {parent: origin for parent, origin in record.parents.items() if parent not in ids}
        if lost := [origin for parent, origin in record.parents.items() if parent in ids]:
            # A link that rested on an inferred one is no firmer than that was.
            origin: Origin = "inferred" if lost == ["inferred"] else "asserted"
            gained = {up: "inferred" if how == "inferred" else origin for up, how in inherited.items()}
            parents = joined_links(parents, {up: how for up, how in gained.items() if up != record.id})
        if record.replaced_by in ids and not removed:
            work.warnings.append(f"The deprecated {work.named(other)} loses its replacement.")
        replaced_by = "" if record.replaced_by in ids else record.replaced_by
        equivalents = [one for one in record.equivalents if one not in ids]
        work.update(other, parents=parents, equivalents=equivalents, replaced_by=replaced_by)


def deprecate(work: Workspace, concept: str, replaced_by: str | None = None) -> str:
    key = work.claim(concept)
    if not replaced_by:
        work.update(key, deprecated=True)
        return f"Deprecated {work.named(key)}"
    heir = work.find(replaced_by)
    if heir == key:
        raise InputError(f"{work.named(key)} cannot replace itself.")
    if work.record(heir).deprecated:
        raise InputError(f"{work.named(heir)} is deprecated itself. Choose a replacement that is in use.")
    work.update(key, deprecated=True, replaced_by=work.record(heir).id)
    return f"Deprecated {work.named(key)} in favour of {work.named(heir)}"


def undeprecate(work: Workspace, concept: str) -> str:
    key = work.claim(concept)
    work.update(key, deprecated=False, replaced_by="")
    return f"Brought {work.named(key)} back into use"
