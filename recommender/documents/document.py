"""What every reader gives."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from core import limits

NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Normalising a run of accents takes quadratic time, so a text is cut where no letter is split.
PIECE = re.compile(r".{1,1000}[\W\u1160-\u11ff]{0,30}", re.DOTALL)
YEAR = re.compile(r"(?<!\d)(1[4-9]|20)\d\d(?!\d)")


@dataclass(slots=True)
class Document:
    source: str  # the file, with the line for an entry of a bibliography
    title: str = ""
    text: str = ""
    authors: str = ""  # with "; " between them
    year: int | None = None
    url: str = ""
    doi: str = ""
    seen_doi: str = ""  # found on the first page, so it may be that of a cited work
    citation_key: str = ""
    is_reference: bool = False  # describes a work, and holds at most its abstract

    def __post_init__(self) -> None:
        self.title = one_line(self.title)[: limits.TITLE_CHARACTERS]
        self.authors, self.url = one_line(self.authors), one_line(self.url)
        self.citation_key = one_line(self.citation_key)
        lines = (" ".join(line.split()) for line in _plain(self.text[: limits.TEXT_CHARACTERS]).splitlines())
        self.text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class Unreadable(NamedTuple):
    source: str
    reason: str


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", piece) for piece in PIECE.findall(NOT_TEXT.sub("", text)))


def one_line(text: str) -> str:
    return " ".join(_plain(text).split())


def year_in(text: str) -> int | None:
    found = YEAR.search(text)
    return int(found[0]) if found else None


def first_line(text: str) -> str:
    """A title for a text that states none."""
    found = re.search(r"\w.*", text[:5000].replace("\r", "\n"))
    line = found[0].strip() if found else ""
    return line if len(line) <= 150 else line[:150].rsplit(" ", 1)[0] + "…"
