"""Sums over all events that depend only on what each is about, and that a new event leaves mostly alone."""

from collections.abc import Hashable
from typing import NamedTuple

from core.memo import Memo
from ontology_admin.models import Ontology
from propagation.engine import EventLog
from propagation.engine.arrays import Ints
from propagation.profiles.columns import Block
from propagation.profiles.ledger import ledger_of


class Census(NamedTuple):
    """An event for each concept or item, action, and having a rating or not; and how many are like it."""

    key: Hashable  # names it in caches
    log: EventLog
    times: Ints


_censuses: Memo[Census] = Memo(size=6)


def censuses_of(ontology: Ontology) -> list[Census]:
    """That of the ledger's settled events, and that of the recent ones."""
    ledger = ledger_of(ontology)

    def census(block: Block, *versions: int) -> Census:
        key = ontology.uid, ledger.epoch, versions
        return _censuses.get(
            key, lambda: Census(key, block.columns.take(block.kinds).log(), block.kind_sizes)
        )

    return [
        census(ledger.settled, ledger.settled_version),
        census(ledger.recent, ledger.settled_version, ledger.version),
    ]
