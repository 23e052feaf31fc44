"""How a table is to be understood."""

import math
import re
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal
from zoneinfo import ZoneInfo

from core.errors import InputError

Kind = Literal["feedback", "items", "people"]

_PERSON = ("person", "user", "person_id", "user_id")
_ITEM = ("item", "item_id")
_CONCEPT = ("concept", "concept_id")

# For each kind of table, its fields and the headers that name them, best first.
FIELDS: dict[str, dict[str, tuple[str, ...]]] = {
    "feedback": {
        "person": _PERSON,
        "concept": _CONCEPT,
        "item": _ITEM,
        "action": ("action",),
        "value": ("value",),
        "rating": ("rating",),
        "low": ("low",),
        "high": ("high",),
        "quality": ("quality",),
        "time": ("time", "timestamp", "datetime", "date"),
        "clock": (),  # the time of day, when it has a column of its own
        "id": ("id", "event_id"),
    },
    "items": {
        "item": _ITEM,
        "concept": _CONCEPT,
        "confidence": ("confidence",),
        "title": ("title",),
        "text": ("text",),
        "url": ("url",),
        "authors": ("authors",),
        "year": ("year",),
    },
    "people": {"person": _PERSON},
}
KNOWN_HEADERS = {header for kind in FIELDS.values() for headers in kind.values() for header in headers}

DATE_ORDERS = ("day-first", "month-first", "year-first")
TIME_FORMATS = ("unix", "spreadsheet")


@dataclass(slots=True)
class Interpretation:
    """Every choice that turns cells into values. An empty choice is still open, or not needed."""

    kind: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # field to header; "" leaves a field unused
    time_format: str = ""  # one of TIME_FORMATS or a strptime pattern; empty for the usual spellings
    date_order: str = ""
    zone: str = ""  # of times that name none
    decimal: str = ""
    scale: list[float] = field(default_factory=list)  # the lowest and highest possible rating
    actions: dict[str, str] = field(default_factory=dict)  # actions to store under another name

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, choices: Any) -> Interpretation:
        """Check choices that a user made."""
        if not isinstance(choices, dict):
            raise InputError("An interpretation is a JSON object.")
        blank = cls()
        for name, choice in choices.items():
            if name not in (names := [known.name for known in fields(cls)]):
                raise InputError(f"An interpretation has no “{name}”. It has {', '.join(names)}.")
            if not isinstance(choice, type(getattr(blank, name))) or not _is_plain(choice):
                raise InputError(f"The interpretation's {name} has the wrong form.")
        result = cls(**choices)
        result.actions = {fold_action(old): fold_action(new) for old, new in result.actions.items()}
        result._check()
        return result

    def _check(self) -> None:
        for name, allowed in ("kind", FIELDS), ("date_order", DATE_ORDERS), ("decimal", (".", ",")):
            if getattr(self, name) not in ("", *allowed):
                raise InputError(f"{name} must be one of: {' '.join(allowed)}")
        if self.time_format not in ("", *TIME_FORMATS) and not re.search("%[Yycx]", self.time_format):
            raise InputError("The time format must be unix, spreadsheet or a pattern such as %d/%m/%Y %H:%M.")
        if self.scale and not (len(self.scale) == 2 and self.scale[0] < self.scale[1]):
            raise InputError("A rating scale is two numbers, the lower one first.")
        try:
            ZoneInfo(self.zone or "UTC")
        except (KeyError, ValueError, OSError) as error:
            raise InputError(f"“{self.zone}” is not a time zone. Use a name such as Europe/Rome.") from error


def _is_plain(choice: str | dict[str, Any] | list[Any]) -> bool:
    if isinstance(choice, list):
        return all(isinstance(end, int | float) and abs(end) < 1e15 and math.isfinite(end) for end in choice)
    texts = [*choice, *choice.values()] if isinstance(choice, dict) else [choice]
    return all(isinstance(text, str) and not re.search("[\0\ud800-\udfff]", text) for text in texts)


def fold_action(name: str) -> str:
    """`Not interesting`, `NOT-INTERESTING` and `not_interesting` are one action."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())
