"""All of an ontology's published events in memory. People and items are primary keys here."""

from collections import defaultdict
from dataclasses import dataclass, replace
from threading import Lock
from uuid import UUID

import numpy as np

from core.memo import Memo
from ontology_admin.models import Ontology
from propagation.engine import EventLog, Tags
from propagation.engine.arrays import Ints, Mask, ints, places_in
from propagation.profiles.checkpoints import newest_checkpoint
from propagation.profiles.columns import Block, Columns
from propagation.profiles.estimates import without_overtaken
from propagation.profiles.stored import events_since, load_columns


@dataclass(frozen=True, eq=False)
class Ledger:
    """A checkpoint and the events since, so that a new event leaves the long part alone."""

    epoch: int
    version: int
    settled_version: int
    settled: Block
    recent: Block

    def __len__(self) -> int:
        return sum(block.columns.size for block in self._blocks)

    @property
    def actions(self) -> list[str]:
        return self.recent.columns.actions

    def columns(self) -> Columns:
        return Columns.joined([block.columns for block in self._blocks])

    def as_block(self) -> Block:
        return Block.of(self.columns()) if self.recent.columns.size else self.settled

    def log(self, *, estimated: bool = True) -> EventLog:
        """Every event, with or without estimated ones, at 72 bytes each."""
        return _as_log(self.columns(), estimated)

    def log_of(self, people: Ints, *, estimated: bool = True) -> EventLog:
        return _as_log(Columns.joined([block.of_people(people) for block in self._blocks]), estimated)

    def sizes(self, people: Ints) -> Ints:
        return self.settled.sizes(people) + self.recent.sizes(people)

    def people_on(self, concepts: Mask, tags: Tags) -> tuple[Ints, int]:
        """Who has an event on these concepts or on an item about them, and how many such events there are."""
        items = np.bincount(tags.items_about(concepts)) > 0
        (before, earlier), (since, later) = (block.people_on(concepts, items) for block in self._blocks)
        return np.append(before, since[places_in(before, since) < 0]), earlier + later

    @property
    def _blocks(self) -> tuple[Block, Block]:
        return self.settled, self.recent


def _as_log(columns: Columns, estimated: bool) -> EventLog:
    if estimated or "estimated" not in columns.arrays:
        return without_overtaken(columns).log()
    return columns.take(columns.column("estimated") == 0).log()


_ledgers: Memo[Ledger] = Memo(size=4)
# Requests that arrive while a long log is being read wait for that one reading.
_reading: dict[UUID, Lock] = defaultdict(Lock)


def ledger_of(ontology: Ontology) -> Ledger:
    """As of `ontology.feedback`. Only batches newer than the last call, or than a checkpoint, are read."""
    state = ontology.feedback
    with _reading[ontology.uid]:
        known = _ledgers.peek(ontology.uid)
        if known and (known.epoch, known.version) == (state.epoch, state.version):
            return _ledgers.put(ontology.uid, known)
        helps = known and state.continues(known.epoch) and known.settled_version <= state.version
        ledger = _caught_up(ontology, known if helps else None)
        return ledger if known and known.version > state.version else _ledgers.put(ontology.uid, ledger)


def _caught_up(ontology: Ontology, known: Ledger | None) -> Ledger:
    state = ontology.feedback

    def since(version: int, actions: list[str]) -> Columns:
        return load_columns(events_since(ontology, version), actions)

    checkpoint = newest_checkpoint(ontology)
    is_newer = checkpoint and (not known or checkpoint.version > known.settled_version)
    if checkpoint and is_newer and (block := checkpoint.load()):
        known = _settled(checkpoint.epoch, checkpoint.version, block)
    elif known and known.version > state.version:  # the caller began before the newest batches
        known = _settled(known.epoch, known.settled_version, known.settled)
    if known and known.epoch < state.epoch:
        known = _sifted(known, ontology)
    if known is None:
        return _settled(state.epoch, state.version, Block.of(since(0, [])))
    recent = Columns.joined([known.recent.columns, since(known.version, known.actions)])
    return replace(known, epoch=state.epoch, version=state.version, recent=Block.of(recent))


def _settled(epoch: int, version: int, block: Block) -> Ledger:
    return Ledger(epoch, version, version, block, Block.of(Columns(0, {}, block.columns.actions)))


def _sifted(known: Ledger, ontology: Ontology) -> Ledger:
    """Without the people who have since been erased, and the batches that have been undone."""
    people = ints(list(ontology.people.order_by("pk").values_list("pk", flat=True)))
    versions = ontology.batches.filter(version__lte=known.version).values_list("version", flat=True)
    is_published = np.bincount(ints(list(versions)), minlength=known.version + 1) > 0

    def staying(columns: Columns) -> Mask:
        return is_published[columns.column("version")] & (places_in(people, columns.column("person")) >= 0)

    stays = np.concatenate([staying(known.settled.columns), staying(known.recent.columns)])
    if stays.all():
        return known
    return _settled(
        known.epoch, known.version, Block.of(known.columns().take(stays).without_unused_actions())
    )
