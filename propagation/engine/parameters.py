"""The settings of a model, checked once."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, Self

from core.errors import InputError

CHOICES: dict[str, tuple[str, ...]] = {
    "model": ("anisotropic", "decay", "calibrated"),
    "direction": ("all", "vertical", "up", "down", "none"),
    "combine": ("mean", "reach", "sum"),
    "sensing": ("adaptive", "sigmoid"),
    "ratings": ("centred", "positive"),
}
RANGES: dict[str, tuple[float, float]] = {
    "k": (0, 1000),
    "c": (1, 100),
    "max_p": (0, math.inf),
    "sigma": (0, 1),
    "inference": (0, 1),
}
AS_PUBLISHED: dict[str, Any] = {"c": 3.0, "sensing": "sigmoid", "combine": "reach", "ratings": "positive"}
DEFAULT_WEIGHTS: dict[str, float] = {
    "view": 0.1,
    "browse": 0.1,
    "follow": 0.2,
    "comment": 0.5,
    "tag": 0.7,
    "bookmark": 0.9,
    "like": 1.0,
    "interesting": 1.0,
    "buy": 1.0,
    "author": 1.0,
    "dislike": -1.0,
    "not_interesting": -1.0,
}
# What users type to leave an optional number unset.
_UNSET = {"c": (None, "", "auto"), "max_p": (None, "", "none", "unlimited")}


@dataclasses.dataclass(frozen=True)
class Parameters:
    """`c=None` follows the depth of the context; `max_p=None` is unlimited."""

    model: str = "anisotropic"
    k: float = 1.0
    c: float | None = None
    max_p: float | None = None
    sigma: float = 0.5
    direction: str = "all"
    combine: str = "mean"
    sensing: str = "adaptive"
    ratings: str = "centred"
    inference: float = 0.5

    def __post_init__(self) -> None:
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} must be one of {', '.join(allowed)}, not “{getattr(self, name)}”.")
        for name in RANGES:
            object.__setattr__(self, name, _number(name, getattr(self, name)))

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any], base: Self | None = None) -> Self:
        """`base` with the values of a query, form or command. Keys that are not parameters are ignored.

        An empty value unsets `c` and `max_p`, and leaves any other parameter as it is in `base`.
        """
        changes: dict[str, Any] = {}
        for name in (*CHOICES, *RANGES):
            if name not in mapping:
                continue
            value = mapping[name]
            value = value.strip().lower() if isinstance(value, str) else value
            if value in _UNSET.get(name, ()):
                changes[name] = None
            elif value not in (None, ""):
                changes[name] = "centred" if value == "centered" else value
        return (base or cls()).replace(**changes)

    def replace(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @property
    def evidence_key(self) -> tuple[str, str]:
        """All that `gather` reads from the parameters: evidence can be reused while this stays the same."""
        return self.model, self.ratings


def _number(name: str, value: Any) -> float | None:
    if value is None and name in _UNSET:
        return None
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except TypeError, ValueError, OverflowError:
        number = math.nan
    low, high = RANGES[name]
    if not low <= number <= high:
        allowed = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
        raise InputError(f"{name} must be a number {allowed}, not “{value}”.")
    return None if number == math.inf else number
