"""An ontology with an edit under way. It reads only the concepts that it needs, and writes nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from core import limits
from core.errors import ConflictError, InputError
from ontology_admin.editing.minting import Minter
from ontology_admin.editing.states import State, Transition, tombstone
from ontology_admin.formats.ids import OBO, obo_id
from ontology_admin.formats.labels import display_label
from ontology_admin.formats.names import NameIndex
from ontology_admin.formats.records import ConceptRecord
from ontology_admin.models import Ontology, Revision
from ontology_admin.naming import name_lines, nameable, spellings_of
from ontology_admin.search import fold, search_text
from ontology_admin.snapshot import ConceptColumns, Snapshot
from ontology_admin.store import concepts_with_keys, stored_concepts


class Overtaken(Exception):
    """A revision newer than the snapshot was committed while the edit was being worked out."""


class Workspace:
    def __init__(self, ontology: Ontology, snapshot: Snapshot, base_revision: int | None = None) -> None:
        self.ontology, self.snapshot = ontology, snapshot
        self.base_revision = snapshot.revision if base_revision is None else base_revision
        self.warnings: list[str] = []
        self.added: list[str] = []
        self.earlier_revisions: list[int] = []  # those whose cycles the edit may bring back
        self._stored: dict[int, State] = {}
        self._changed_in: dict[int, int] = {}
        self._edited: dict[int, State] = {}
        self._new_keys: dict[str, int] = {}
        # What edited concepts refer to or are called, or once were. Readers check against the current state.
        self._referring: defaultdict[str, set[int]] = defaultdict(set)
        self._called: defaultdict[str, set[int]] = defaultdict(set)
        self._unindexed: set[int] = set()

    @cached_property
    def minter(self) -> Minter:
        return Minter(self)

    def key_of(self, concept_id: str) -> int | None:
        return self.snapshot.index.get(concept_id, self._new_keys.get(concept_id))

    def load(self, keys: Iterable[int]) -> None:
        """Reads many concepts in one go, ahead of their use."""
        missing = {key for key in keys if key not in self._stored and key < len(self.snapshot.ids)}
        for rows in concepts_with_keys(self.ontology.pk, missing):
            for key, record, removed, changed_in in stored_concepts(rows):
                if changed_in > self.snapshot.revision:
                    raise Overtaken
                self._stored[key], self._changed_in[key] = State(record, removed), changed_in

    def state(self, key: int) -> State:
        if key not in self._edited and key not in self._stored:
            self.load([key])
        return self._edited.get(key) or self._stored[key]

    def record(self, key: int) -> ConceptRecord:
        return self.state(key).record

    def named(self, key: int) -> str:
        """The label in quotation marks, for messages."""
        return f"“{self._label(self.record(key))}”"

    def _label(self, record: ConceptRecord) -> str:
        return display_label(record, self.ontology.language, self.ontology.language)

    def put(self, state: State) -> int:
        """Sets the state of the concept with this record's id, which gets a key if it is new."""
        key = self.key_of(state.record.id)
        if key is None:
            key = self._new_keys[state.record.id] = len(self.snapshot.ids) + len(self._new_keys)
            if key >= limits.CONCEPTS:
                raise InputError(f"An ontology can hold up to {limits.CONCEPTS:,} concepts.")
        self._edited[key] = state
        self._unindexed.add(key)
        for other in state.references():
            self._referring[other].add(key)
        return key

    def update(self, key: int, **values: Any) -> None:
        record, removed = self.state(key)
        self.put(State(replace(record, **values), removed))

    def referrers(self, keys: Collection[int]) -> list[int]:
        """The concepts that have one of these as parent, equivalent or replacement."""
        structure, wanted = self.snapshot.structure, list(keys)
        self.load(keys)
        ids = {self.record(key).id for key in keys}
        found = set(np.flatnonzero(np.isin(structure.successor, wanted)).tolist())
        found.update(structure.equivalents[np.isin(structure.equivalents[:, 1], wanted), 0].tolist())
        found.update(*(structure.children(key).tolist() for key in keys if key < len(self.snapshot.ids)))
        found.update(*(self._referring.get(concept, ()) for concept in ids))
        self.load(found)
        return sorted(key for key in found if not ids.isdisjoint(self.state(key).references()))

    def descendants(self, top: int, concept_id: str) -> set[int]:
        """A superset of the concepts below this one: it follows links old and new, and any new reference."""
        found, waiting = {top}, [(top, concept_id)]
        while waiting:
            key, concept_id = waiting.pop()
            stored = self.snapshot.structure.children(key).tolist() if key < len(self.snapshot.ids) else []
            for child in {*stored, *self._referring.get(concept_id, ())} - found:
                found.add(child)
                edited = self._edited.get(child)
                waiting.append((child, edited.record.id if edited else self.snapshot.ids[child]))
        self.load(found)
        return found

    def namesakes(self, name: str) -> dict[int, ConceptRecord]:
        """The concepts that may have this as a label, synonym, id or local name, in any spelling."""
        for key in self._unindexed:
            for line in name_lines(search_text(self.record(key), "")):
                self._called[line].add(key)
        self._unindexed.clear()
        keys = sorted({*self.snapshot.namesakes.of(name), *self._called.get(fold(name), ())})
        self.load(keys)
        return {key: record for key in keys if (record := nameable(*self.state(key)))}

    def find(self, name: str) -> int:
        """The live concept that a user means. The id of a merged concept means the one that it went into."""
        key = self._resolve(name)
        while (state := self.state(key)).removed:
            self.check_unchanged(key)
            heir = self.key_of(state.record.replaced_by)
            if heir is None:
                raise InputError(f"{self.named(key)} has been removed.")
            key = heir
        return key

    def _resolve(self, name: str) -> int:
        if (key := self.key_of(name)) is not None:
            return key
        candidates = self.namesakes(name)
        for short in {obo_id(name), obo_id(OBO + name)} - {name, OBO + name}:
            candidates |= self.namesakes(short)
        return NameIndex({}, lambda _: candidates).resolve(name)

    def claim(self, name: str) -> int:
        """Like `find`, for a concept that the operation is about, which nobody else may have changed."""
        key = self.find(name)
        self.check_unchanged(key)
        return key

    def check_unchanged(self, key: int) -> None:
        if self._changed_in.get(key, 0) > self.base_revision:
            raise self.conflict(key, f"since revision {self.base_revision}, on which this edit is based")

    def conflict(self, key: int, when: str) -> ConflictError:
        latest = Revision.objects.get(ontology=self.ontology, number=self._changed_in.get(key, 1))
        author = f" by {latest.author.get_username()}" if latest.author else ""
        return ConflictError(
            f"{self.named(key)} has changed {when}. Its last change is revision {latest.number}{author}: "
            f"{latest.message.rstrip('.')}."
        )

    def transitions(self) -> dict[int, Transition]:
        """The concepts that differ from what is stored."""
        self.load(self._edited)
        pairs = ((key, Transition(self._stored.get(key), self._edited[key])) for key in sorted(self._edited))
        return {key: pair for key, pair in pairs if pair.before != pair.after}

    def snapshot_with(self, states: Mapping[int, State | None]) -> Snapshot:
        """The snapshot in which concepts have these states. None stands for one that does not exist."""
        if not states:
            return replace(self.snapshot, revision=self.snapshot.revision + 1)
        filled = [state or tombstone(ConceptRecord(self.snapshot.ids[key])) for key, state in states.items()]
        rows = [
            (
                *(key, record.id, label := self._label(record), search_text(record, label), record.kind),
                *(record.deprecated, removed, record.replaced_by, record.parents, record.equivalents),
                spellings_of(record),
            )
            for key, (record, removed) in zip(states, filled, strict=True)
        ]
        return self.snapshot.with_concepts(
            ConceptColumns(*zip(*rows, strict=True)), self.snapshot.revision + 1
        )
