"""What a person says of an item: whether it interests them, and how good it is."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from core.errors import InputError
from propagation.imports import add_feedback
from propagation.imports.writer import locked
from propagation.models import Item, Person
from propagation.people.events import events_of, moment

VERDICTS = ("interesting", "not_interesting")


@dataclass
class Opinion:
    verdict: str = ""
    verdict_time: float = 0
    quality: float | None = None


def opinions_of(person: Person, item_pks: Collection[int]) -> dict[int, Opinion]:
    """What stands after all changes of mind. An item that they said nothing of has a blank opinion."""
    opinions: dict[int, Opinion] = defaultdict(Opinion)
    for event in events_of(person).filter(item__in=item_pks).order_by("pk"):
        opinion = opinions[event.item_id or 0]
        if event.action in VERDICTS:
            opinion.verdict = event.action if (event.value or 0) > 0 else ""
            opinion.verdict_time = event.time
        if event.quality is not None:
            opinion.quality = event.quality
    return opinions


def give_verdict(person: Person, item: Item, verdict: str) -> None:
    """One of VERDICTS, or "" to take it back. Saying the same again changes nothing.

    Actions add up, so the earlier verdict is cancelled by its copy with the value -1. The copy has the same
    time, so that the two also cancel where interest fades.
    """
    with locked(person.ontology_id):
        earlier = opinions_of(person, [item.pk])[item.pk]
        if verdict == earlier.verdict:
            return
        rows: list[dict[str, Any]] = [{"action": verdict}] if verdict else []
        if earlier.verdict:
            then = moment(earlier.verdict_time).isoformat()
            rows.insert(0, {"action": earlier.verdict, "value": -1, "time": then})
        for row in rows:
            record(person, item=item.ident, **row)


def give_quality(person: Person, item: Item, quality: int) -> None:
    with locked(person.ontology_id):
        if opinions_of(person, [item.pk])[item.pk].quality != quality:
            record(person, item=item.ident, quality=quality)


def record(person: Person, **event: Any) -> None:
    if rejected := add_feedback(person.ontology, [{"person": person.ident, **event}])["rejected"]:
        raise InputError(f"That could not be saved: {rejected[0]['error']}.")
