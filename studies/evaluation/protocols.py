"""Choosing a protocol that the data supports."""

import numpy as np

from core.errors import InputError

from .data import History
from .design import PROTOCOLS, Design
from .items import ItemProtocol
from .ratings import RatingProtocol
from .splits import Protocol
from .temporal import TemporalProtocol


def make_protocol(data: History, design: Design) -> Protocol:
    try:
        return _protocol(data, design)
    except InputError as error:
        raise InputError(f"The {design.protocol} protocol does not fit this data. {error}") from None


def obstacles(data: History) -> dict[str, str]:
    """For each protocol, why the data cannot support it, or "". The most fitting protocols come first."""
    mostly_actions = np.isnan(data.log.rating).sum() > len(data.log) / 2
    found = {}
    for name in sorted(PROTOCOLS, key=lambda name: not (mostly_actions and name == "temporal")):
        try:
            _protocol(data, Design(name))
            found[name] = ""
        except InputError as error:
            found[name] = str(error)
    return dict(sorted(found.items(), key=lambda pair: bool(pair[1])))


def fitting_protocol(found: dict[str, str]) -> str:
    """The best of the protocols that `obstacles` has looked at."""
    name = next(iter(found))
    if found[name]:
        reasons = " ".join(dict.fromkeys([found["leaf"], found["temporal"]]))
        raise InputError(f"No protocol fits this data. {reasons}")
    return name


def _protocol(data: History, design: Design) -> Protocol:
    if not len(data.log):
        raise InputError("There is no feedback yet.")
    if not data.scope.relevant.any():
        raise InputError("This context has no concepts.")
    if design.on_items:
        return ItemProtocol(data, design)
    return (RatingProtocol if design.uses_ratings else TemporalProtocol)(data, design)
