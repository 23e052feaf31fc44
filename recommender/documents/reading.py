"""Telling what a file is by its content, and reading the documents in it."""

import re
from collections.abc import Iterable, Iterator

from core import limits
from core.errors import InputError
from core.files import decode, opening_text
from core.limits import MEGABYTE
from recommender.documents.archives import read_each
from recommender.documents.bibtex import ENTRY_START, read_bibtex
from recommender.documents.document import NOT_TEXT, Document, Unreadable, first_line
from recommender.documents.logs import looks_like_log
from recommender.documents.printed import read_pdf, read_postscript
from recommender.documents.webpage import read_html

HTML_START = re.compile(r"\s*<(?:!doctype html|html|head|body|!--|\?xml[^>]*>\s*<(?:!doctype )?html)", re.I)
UNKNOWN_KIND = "It is not a PDF, HTML, PostScript, BibTeX or text file. Save it as one of those."


def read_documents(name: str, data: bytes) -> Iterator[Document | Unreadable]:
    """Every document in a file, packed or not. Whatever cannot be read comes with the cause."""
    return read_each(name, data, _read)


def _read(name: str, data: bytes) -> Iterable[Document | Unreadable]:
    suffix = name.rpartition(".")[2].lower()
    if len(data) > limits.DOCUMENT_BYTES:
        raise InputError(f"It is larger than {limits.DOCUMENT_BYTES // MEGABYTE} MB.")
    if not data.strip():
        raise InputError("The file is empty.")
    if data.lstrip(b"\x04").startswith((b"%!", b"\x1b%-12345X")):
        return [read_postscript(name, data)]
    if data.startswith(b"%PDF-") or (suffix == "pdf" and b"%PDF-" in data[:1024]):
        return [read_pdf(name, data)]
    if suffix in ("pdf", "ps"):
        raise InputError(f"It is named .{suffix}, but holds something else. The download may have failed.")
    if suffix in ("csv", "tsv", "xlsx", "jsonl"):
        raise InputError("It is a table. Import tables of items on the Data page.")
    if suffix in ("html", "htm", "xhtml") or HTML_START.match(opening_text(data)):
        return [read_html(name, data)]
    text = _text_of(name, data)
    if suffix in ("bib", "bibtex") or ENTRY_START.match(re.sub(r"(?m)^%.*", "", text[:5000]).lstrip()):
        return read_bibtex(name, text)
    if looks_like_log(text):
        raise InputError("It is an access log. Import it as one.")
    if not re.search(r"\w", text):
        raise InputError("The file has no words.")
    return [Document(name, first_line(text), text)]


def _text_of(name: str, data: bytes) -> str:
    try:
        text = decode(name, data)
    except InputError:
        raise InputError(f"{UNKNOWN_KIND} Text must be UTF-8, UTF-16 or Windows-1252.") from None
    start = text[:10_000]
    if len(NOT_TEXT.findall(start)) > len(start) / 100 or start.startswith("{\\rtf"):
        raise InputError(UNKNOWN_KIND)
    return text
