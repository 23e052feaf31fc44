"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5."""

import re
from collections.abc import Iterable

from core import limits
from core.errors import InputError

_SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, groups in ((".", ", '’\u00a0\u202f"), (",", ". '’\u00a0\u202f"))
}
_TO_PLAIN = {
    ".": str.maketrans("", "", ", '’\u00a0\u202f"),
    ",": str.maketrans(",", ".", ". '’\u00a0\u202f"),
}


def readings(text: str) -> dict[str, float]:
    """The number under each decimal mark that fits the text."""
    text = text.replace("−", "-")
    return {
        mark: float(text.translate(_TO_PLAIN[mark]))
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(text)
    }


def is_ambiguous(text: str) -> bool:
    return text[-4:-3] in (".", ",") and len(set(readings(text).values())) > 1


def parse_number(text: str, decimal: str = "") -> float:
    """`decimal` settles 1.234 and 1,234. Without it the first is a fraction, the second refused."""
    found = readings(text)
    if not found:
        raise InputError("is not a number")
    if not decimal and "," in text and len(set(found.values())) > 1:
        raise InputError(f"could be {found[',']:g} or {found['.']:g}")
    number = found.get(decimal or ".", next(iter(found.values())))
    if abs(number) > limits.LARGEST_NUMBER:
        raise InputError(f"is beyond ±{limits.LARGEST_NUMBER:g}")
    return number + 0.0  # -0 becomes 0


def evident_mark(texts: Iterable[str]) -> str:
    """The one decimal mark that these numbers prove, if they prove one."""
    proofs = (readings(text) for text in texts if "." in text or "," in text)
    marks = {next(iter(found)) for found in proofs if len(found) == 1}
    return marks.pop() if len(marks) == 1 else ""
