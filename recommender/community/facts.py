"""What one source says about publications, people and their relations."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

from core.errors import InputError

AUTHORSHIP = "authorship"
LARGEST_WEIGHT = 100

_YEAR = re.compile(r"(?<![\d.,])[12]\d{3}(?!\d)|(?<=\d\.)[12]\d{3}$|^[12]\d{3}(?=[01]\d[0-3]\d$)")


@dataclass
class Publication:
    id: str
    authors: list[str]
    topics: dict[Any, float]  # a concept's name or key, and the confidence
    year: int | None = None
    title: str = ""
    item: str = ""  # the library's id for it, if it is there


Relation = tuple[str, str, str, float, int | None]  # from, kind, to, weight, since which year


@dataclass
class Facts:
    """Authors are people whether or not `people` lists them. Other ends of relations are things."""

    publications: list[Publication] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    iris: dict[str, str] = field(default_factory=dict)  # of people
    notes: list[str] = field(default_factory=list)  # what could not be used, and why

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"publications": [vars(each) for each in self.publications]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Facts:
        facts = cls(**stored)
        facts.publications = [Publication(**each) for each in stored["publications"]]
        return facts

    def everyone(self) -> set[str]:
        return {*self.people, *(*each.authors for each in self.publications)}


def year_in(text: str) -> int | None:
    """The year of a year or of a date in any spelling with four digits for it."""
    years = set(_YEAR.findall(text))
    return int(years.pop()) if len(years) == 1 else None


def checked_weight(given: Any, relation: str) -> float:
    try:
        weight = float(given)
    except TypeError, ValueError, OverflowError:
        weight = math.nan
    if not 0 <= weight <= LARGEST_WEIGHT:
        raise InputError(f"The weight of “{relation}” must be from 0 to {LARGEST_WEIGHT}, not “{given}”.")
    return weight
