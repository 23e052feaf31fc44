"""The manual states every limit, and with the value that the code has."""

import math
import re
from pkgutil import resolve_name

from core import limits
from propagation.engine.parameters import RANGES
from tests.running_site import ROOT

PAGE = (ROOT / "docs/reference/limits.md").read_text()
STATED = re.findall(r"\| ([\d,e]+)( MB)? \| `([\w.]+)` \|", PAGE)


def test_every_limit_is_stated():
    assert set(filter(str.isupper, vars(limits))) - {name for *_, name in STATED} == {"MEGABYTE"}


def test_every_stated_limit_is_that_of_the_code():
    for number, unit, name in STATED:
        value = resolve_name(name if "." in name else f"core.limits.{name}")
        assert float(number.replace(",", "")) * (limits.MEGABYTE if unit else 1) == value, name


def test_the_ranges_of_parameters_are_those_of_the_code():
    page = (ROOT / "docs/model.md").read_text().replace(",", "")
    rows = re.findall(r"\| `(\w+)` \|[^|]+\| (\d+) (?:to (\d+)|or more) \|", page)
    assert {name: (int(low), int(high) if high else math.inf) for name, low, high in rows} == RANGES
