"""The choices that, with the data, fix every number of an evaluation."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from core.errors import InputError


class Described(NamedTuple):
    title: str
    about: str


PROTOCOLS = {
    "leaf": Described("Leaf to leaf", "Show a random half of a person's leaf ratings; predict the rest."),
    "mixed": Described("Mixed", "Show half of the leaf and half of the inner ratings; predict the rest."),
    "upward": Described("Upward", "Show the ratings of leaves; predict those of broader concepts."),
    "downward": Described("Downward", "Show the ratings of broader concepts; predict those of leaves."),
    "temporal": Described("Temporal", "Show what happened before one moment; predict what people did next."),
}


class Option(NamedTuple):
    low: float
    high: float
    title: str
    about: str


OPTIONS = {
    "seed": Option(0, 2**31 - 1, "Seed", "Fixes every random choice."),
    "splits": Option(1, 100, "Random splits", "How many random halves leaf and mixed average over."),
    "top": Option(1, 1000, "List length", "The n of nDCG, precision and recall: 5 for ratings, 10 for logs."),
    "history": Option(1, 10**9, "Feedback shown", "At most this many ratings, or latest events, per person."),
    "others": Option(
        0, 10**9, "Other people", "At most this many for popularity and calibrated to learn from."
    ),
    "sample": Option(1, 10**6, "People tested", "At most this many. Large data is sampled in any case."),
    "every": Option(1, 1000, "Test every nth person", "In the order of their first event."),
    "cut": Option(0.05, 0.95, "Share before the cut", "The share of all events that temporal shows."),
}
FLAT_SHARE = 5 / 7  # Cena et al. dropped people who gave one answer to 5 of 7, or to 25 of 35, concepts
ITEMS_HELP = "Predict items, not concepts: test the recommenders against popularity and item neighbours."
FLAT_HELP = "Leave out people who gave the same answer to five in seven of their ratings, or more."


@dataclasses.dataclass(frozen=True)
class Design:
    """`OPTIONS` explains the numbers. None sets no limit, or leaves the choice to the protocol."""

    protocol: str
    seed: int = 0
    splits: int = 10
    top: int | None = None
    history: int | None = None
    others: int | None = None
    sample: int | None = None
    every: int = 1
    cut: float = 0.75
    drop_flat: bool = False
    on_items: bool = False

    def __post_init__(self) -> None:
        if self.protocol not in PROTOCOLS:
            raise InputError(f"protocol must be one of {', '.join(PROTOCOLS)}, not “{self.protocol}”.")
        if self.on_items and self.uses_ratings:
            raise InputError("Only the temporal protocol can predict items.")
        for name, (low, high, _, _) in OPTIONS.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise InputError(f"{name} must be from {low:,} to {high:,}, not {value}.")

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> Self:
        """Other keys, and values of None, are ignored."""
        names = [field.name for field in dataclasses.fields(cls)]
        return cls(**{name: mapping[name] for name in names if mapping.get(name) is not None})

    @property
    def uses_ratings(self) -> bool:
        return self.protocol != "temporal"

    @property
    def list_length(self) -> int:
        return self.top or (5 if self.uses_ratings else 10)

    @property
    def headline(self) -> str:
        """The measure that decides which contender wins."""
        return "spearman" if self.uses_ratings else "ndcg"
