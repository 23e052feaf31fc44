"""Lays what a release changes over the ontology as it has been edited here."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ontology_admin.curation.releases.comparing import Comparison, position
from ontology_admin.editing import Replacement
from ontology_admin.editing.workspace import Workspace
from ontology_admin.formats.labels import display_label
from ontology_admin.formats.records import ConceptRecord, Origin
from ontology_admin.formats.wording import examples

LOCAL, RELEASE = "local", "release"

Parents = dict[str, Origin]


@dataclass(frozen=True)
class Conflict:
    id: str
    concept: str
    label: str
    about: str
    local: str  # what holds if this side is chosen
    release: str


class Merge:
    """`choices` maps a conflict's id to LOCAL or RELEASE, and `otherwise` settles the rest."""

    def __init__(
        self, work: Workspace, comparison: Comparison, choices: Mapping[str, str], otherwise: str = LOCAL
    ) -> None:
        self._work, self._comparison = work, comparison
        self._choices, self._otherwise = choices, otherwise
        self.revision = work.snapshot.revision
        self.conflicts: list[Conflict] = []
        self._records: dict[str, ConceptRecord] = {}
        self._dropped: list[str] = []
        index = work.snapshot.index
        work.load(index[concept] for concept in comparison.old | comparison.new if concept in index)
        for concept, new in comparison.new.items():
            self._bring(comparison.old.get(concept), new)
        for concept in sorted(comparison.old.keys() - comparison.new.keys()):
            self._drop(comparison.old[concept])
        for concept, record in self._records.items():
            self._records[concept] = replace(record, parents=self._past_removed(record.parents))
        self._break_cycles()

    @property
    def edit(self) -> Replacement:
        heirs = self._comparison.heirs
        merged = {old: heirs[old] for old in self._dropped if old in heirs and self._has_survivor(heirs[old])}
        return Replacement(
            list(self._records.values()), [c for c in self._dropped if c not in merged], merged
        )

    def _local(self, concept: str) -> ConceptRecord | None:
        key = self._work.key_of(concept)
        return None if key is None or self._work.snapshot.structure.removed[key] else self._work.record(key)

    def _has_survivor(self, concept: str) -> bool:
        snapshot = self._work.snapshot
        if concept in self._records or concept not in snapshot.index:
            return True
        return not snapshot.structure.removed[snapshot.structure.survivor(snapshot.index[concept])]

    def _label(self, concept: str) -> str:
        if (key := self._work.key_of(concept)) is not None:
            return self._work.snapshot.labels[key]
        return self._label_of(self._comparison.new[concept])

    def _label_of(self, record: ConceptRecord) -> str:
        return display_label(record, self._work.ontology.language, self._work.ontology.language)

    def _place(self, parents: Iterable[str]) -> str:
        return position(map(self._label, parents))

    def _release_wins(self, concept: str, topic: str, about: str, local: str, release: str) -> bool:
        conflict = Conflict(f"{topic} {concept}", concept, self._label(concept), about, local, release)
        self.conflicts.append(conflict)
        return self._choices.get(conflict.id, self._otherwise) == RELEASE

    def _bring(self, old: ConceptRecord | None, new: ConceptRecord) -> None:
        local = self._local(new.id)
        if local is None:
            if old is None or self._returns(new):
                self._records[new.id] = new
        elif old is None and local.labels and new.labels and self._label(new.id) != self._label_of(new):
            about = "Both gave this id to a new concept. Its feedback stays with the id."
            mine, theirs = (f"“{self._label_of(one)}”. {self._place(one.parents)}" for one in (local, new))
            if self._release_wins(new.id, "id", about, mine, theirs):
                self._records[new.id] = new
        elif old and new.deprecated and not (old.deprecated or local.deprecated) and _edited(old, local):
            about = "Edited here, obsolete in the release."
            if self._release_wins(new.id, "obsolete", about, "Keep it in use", self._status(_status(new))):
                self._records[new.id] = new
        else:
            self._records[new.id] = self._merged(
                old or ConceptRecord(new.id, local.iri, local.kind), local, new
            )

    def _returns(self, new: ConceptRecord) -> bool:
        """Whether a concept that was removed or merged here comes back because the release changed it."""
        if new.id not in self._work.snapshot.index:
            return True
        heir = self._work.record(self._work.snapshot.index[new.id]).replaced_by
        if new.deprecated and (heir or not new.replaced_by):
            return False
        local = f"Leave it merged into “{self._label(heir)}”" if heir else "Leave it removed"
        about = f"{'Merged' if heir else 'Removed'} here, changed in the release."
        return self._release_wins(new.id, "gone", about, local, "Bring it back")

    def _drop(self, old: ConceptRecord) -> None:
        if (local := self._local(old.id)) is None:
            return
        heir, snapshot = self._comparison.heirs.get(old.id), self._work.snapshot
        children = snapshot.structure.children(snapshot.index[old.id]).tolist()
        has_own_children = any(
            old.id not in self._comparison.old_parents(snapshot.ids[child])
            and old.id in _stated(self._work.record(child).parents)
            for child in children
        )
        if _edited(old, local) or (has_own_children and not heir):
            about = f"{'Edited' if _edited(old, local) else 'Given children'} here, gone from the release."
            release = f"Merge it into “{self._label(heir)}”" if heir else "Remove it"
            if not self._release_wins(old.id, "dropped", about, "Keep it", release):
                return
        self._dropped.append(old.id)

    def _merged(self, old: ConceptRecord, local: ConceptRecord, new: ConceptRecord) -> ConceptRecord:
        def settled[Value](
            topic: str, read: Callable[[ConceptRecord], Value], say: Callable[[Value], str]
        ) -> Value:
            was, mine, theirs = read(old), read(local), read(new)
            if theirs in (was, mine):
                return mine
            about = f"Both changed its {topic}."
            return (
                theirs
                if mine == was or self._release_wins(new.id, topic, about, say(mine), say(theirs))
                else mine
            )

        def text(field: str, tag: str) -> str:
            topic = field.removesuffix("s") + (f" ({tag})" if tag else "")
            return settled(
                topic, lambda record: getattr(record, field).get(tag, ""), lambda text: text or "None"
            )

        def texts(field: str) -> dict[str, str]:
            tags = getattr(local, field) | getattr(new, field)
            return {tag: merged for tag in tags if (merged := text(field, tag))}

        synonyms = {
            tag: _joined(*(record.synonyms.get(tag, []) for record in (old, local, new)))
            for tag in local.synonyms | new.synonyms
        }
        deprecated, replaced_by = settled("status", _status, self._status)
        return ConceptRecord(
            new.id,
            iri=local.iri if new.iri == old.iri else new.iri,
            kind=local.kind if new.kind == old.kind else new.kind,
            labels=texts("labels"),
            synonyms={tag: names for tag, names in synonyms.items() if names},
            definitions=texts("definitions"),
            parents=self._parents(old, local, new),
            equivalents=sorted(_joined(old.equivalents, local.equivalents, new.equivalents)),
            deprecated=deprecated,
            replaced_by=replaced_by,
            alt_ids=_joined(old.alt_ids, local.alt_ids, new.alt_ids),
        )

    def _status(self, status: tuple[bool, str]) -> str:
        deprecated, heir = status
        return (
            f"Replace it by “{self._label(heir)}”" if heir else "Make it obsolete" if deprecated else "In use"
        )

    def _parents(self, old: ConceptRecord, local: ConceptRecord, new: ConceptRecord) -> Parents:
        """Links are joined one by one, unless both sides moved the concept, to different places."""
        was, mine, theirs = old.parents, _stated(local.parents), new.parents
        both_left = was.keys() - mine.keys() - theirs.keys()
        if both_left and mine.keys() != theirs.keys() and not (new.deprecated and not theirs):
            takes = self._release_wins(
                new.id, "parents", "Both moved it.", self._place(mine), self._place(theirs)
            )
            stated = theirs if takes else mine
        else:
            changed = {parent: origin for parent, origin in theirs.items() if was.get(parent) != origin}
            stated = {parent: (mine | changed)[parent] for parent in _joined(was, mine, theirs)}
        return {parent: how for parent, how in local.parents.items() if how == "inferred"} | stated

    def _past_removed(self, parents: Parents) -> Parents:
        """What the release puts under a concept that was removed here goes to that one's parents."""
        kept: Parents = {}
        waiting, seen = list(parents.items()), set(parents)
        for parent, origin in waiting:
            if self._has_survivor(parent):
                kept[parent] = origin
                continue
            higher = [one for one in self._comparison.links.get(parent, []) if one not in seen]
            seen.update(higher)
            waiting += [(one, "asserted") for one in higher]
        return kept

    def _break_cycles(self) -> None:
        """Settles the cycles that neither the release nor the local edits have on their own."""
        for links in self._new_cycles():
            theirs = [link for link in links if link[1] not in self._present_parents(link[0])]
            mine = [link for link in links if link[1] not in self._comparison.links.get(link[0], [link[1]])]
            inferred = [link for link in links if self._present_parents(link[0]).get(link[1]) == "inferred"]
            if not theirs or not mine:
                continue
            if set(mine) <= set(inferred):
                self._undo(mine, lambda _: [])
                continue
            local, release = (
                examples([f"“{self._label(child)}” under “{self._label(parent)}”" for child, parent in side])
                for side in (mine, theirs)
            )
            if self._release_wins(
                theirs[0][0], "cycle", "Together, these links would form a cycle.", local, release
            ):
                self._undo(mine, self._comparison.links.__getitem__)
            else:
                self._undo(theirs, self._present_parents)

    def _present_parents(self, concept: str) -> Parents:
        return local.parents if (local := self._local(concept)) else {}

    def _undo(self, links: list[tuple[str, str]], fallback: Callable[[str], Iterable[str]]) -> None:
        """Cuts links. A concept that is left without parents gets those of the other side."""
        for child, parent in links:
            record = self._records.get(child) or self._work.record(self._work.snapshot.index[child])
            parents = {one: origin for one, origin in record.parents.items() if one != parent}
            parents = parents or self._past_removed(dict.fromkeys(fallback(child), "asserted"))
            self._records[child] = replace(record, parents=parents)

    def _new_cycles(self) -> list[list[tuple[str, str]]]:
        """The links of each group of concepts that would lie on one cycle."""
        snapshot, records = self._work.snapshot, self._records.values()
        ids = snapshot.ids + [concept for concept in self._records if concept not in snapshot.index]
        index = snapshot.index | {ids[key]: key for key in range(len(snapshot.ids), len(ids))}
        links = snapshot.structure.links
        kept = links[~np.isin(links[:, 0], [index[concept] for concept in [*self._records, *self._dropped]])]
        added = [(index[record.id], index[parent]) for record in records for parent in record.parents]
        links = np.concatenate([kept, np.array(added, np.int32).reshape(-1, 2)])
        graph = csr_array((np.ones(len(links)), tuple(links.T)), shape=(len(ids), len(ids)))
        groups = connected_components(graph, connection="strong")[1]
        cycles = defaultdict(list)
        for child, parent in links[groups[links[:, 0]] == groups[links[:, 1]]].tolist():
            cycles[groups[child]].append((ids[child], ids[parent]))
        return sorted(map(sorted, cycles.values()))


def _status(record: ConceptRecord) -> tuple[bool, str]:
    return record.deprecated, record.replaced_by


def _stated(parents: Parents) -> Parents:
    return {parent: origin for parent, origin in parents.items() if origin != "inferred"}


def _edited(old: ConceptRecord, local: ConceptRecord) -> bool:
    return replace(local, parents=_stated(local.parents)) != old


def _joined(old: Iterable[Any], local: Iterable[Any], new: Iterable[Any]) -> list[Any]:
    """The release's members without those removed here, and then those added here."""
    was, mine = set(old), dict.fromkeys(local)
    kept = [one for one in new if one in mine or one not in was]
    return list(dict.fromkeys([*kept, *(one for one in mine if one not in was)]))
