"""BibTeX and BibLaTeX bibliographies."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import bibtexparser
from bibtexparser.middlewares import RemoveEnclosingMiddleware, ResolveStringReferencesMiddleware
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from bibtexparser.model import Entry, ParsingFailedBlock
from pylatexenc.latex2text import LatexNodes2Text

from core import limits
from core.errors import InputError
from core.files import check_repeated_text
from recommender.documents.addresses import doi_in, is_web_address
from recommender.documents.document import Document, Unreadable, year_in

ENTRY_START = re.compile(r"^[ \t]*@[A-Za-z]+[ \t]*[{(][^\s,=]*\s*,", re.MULTILINE)
BLOCK_START = re.compile(r"@\w*+[ \t]*+[{(]")
# One command with its simple arguments, or a formula. The converter is slow, so it sees only these.
LATEX = re.compile(
    r"\$[^$\s\d][^$]{0,200}\$|\\(?:[A-Za-z]+\b|.)(?:\{[^{}]{0,500}\}|(?<=\\[`'^\"~=.])\\?\w| \w)?"
)
LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " ", "{": "", "}": ""}

logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # its failures are reported as Unreadable
logging.getLogger("pylatexenc").setLevel(logging.ERROR)
_converter = LatexNodes2Text()


def read_bibtex(name: str, text: str) -> Iterator[Document | Unreadable]:
    if next(islice(BLOCK_START.finditer(text), limits.BIBLIOGRAPHY_ENTRIES, None), None):
        raise InputError(f"It has more than {limits.BIBLIOGRAPHY_ENTRIES:,} entries. Split it.")
    blocks = bibtexparser.parse_string(
        re.sub(r"\r\n?", "\n", text).replace("\xa0", " "), parse_stack=[]
    ).blocks
    # Two entries with one key, or one with a field twice, are still usable.
    usable = [getattr(block, "ignore_error_block", None) or block for block in blocks]
    entries = [block for block in usable if isinstance(block, Entry)]
    failed = [block for block in usable if isinstance(block, ParsingFailedBlock)]
    if not entries and not failed:
        raise InputError("It holds no BibTeX entry, such as @article{key, title = {…}}.")
    keys = [entry.key for entry in entries]
    for number, entry in enumerate(entries):
        entry.key = str(number)
    library = bibtexparser.Library(
        [block for block in usable if not isinstance(block, ParsingFailedBlock)], fail_on_duplicate_key=False
    )
    ResolveStringReferencesMiddleware().transform(library)
    expanded = sum(len(str(field.value)) for entry in entries for field in entry.fields)
    check_repeated_text("Its @string names", expanded - len(text))
    RemoveEnclosingMiddleware().transform(library)
    fields = [{field.key.lower(): str(field.value) for field in entry.fields} for entry in entries]
    by_key = {key.lower(): own for key, own in zip(keys, fields, strict=True)}
    for key, entry, own in zip(keys, entries, fields, strict=True):
        parent = by_key.get(own.get("crossref", "").lower(), {}) if "crossref" in own else {}
        yield _document(_place(name, entry.start_line), key, {"year": parent.get("year", "")} | own)
    for block in failed:
        reason = "The entry is not valid BibTeX. Look for a missing brace, quotation mark or comma."
        yield Unreadable(_place(name, block.start_line), reason)


def _place(name: str, line: int | None) -> str:
    return f"{name}, line {(line or 0) + 1}"


def _document(source: str, key: str, fields: dict[str, str]) -> Document | Unreadable:
    title = _text(fields.get("title") or fields.get("booktitle", ""))
    if not title:
        return Unreadable(source, f"The entry “{key[:80]}” has no title.")
    url, doi = (re.sub(r"\\url|[\\{}]", "", fields.get(name, "")).strip() for name in ("url", "doi"))
    doi = doi_in(doi)
    if not is_web_address(url):
        archive = fields.get("archiveprefix") or fields.get("eprinttype", "")
        eprint = fields.get("eprint") if archive.lower() == "arxiv" else ""
        url = f"https://doi.org/{doi}" if doi else f"https://arxiv.org/abs/{eprint}" if eprint else ""
    names = split_multiple_persons_names(fields.get("author") or fields.get("editor", ""))
    return Document(
        source,
        title,
        text="\n\n".join(_text(fields.get(name, "")) for name in ("abstract", "keywords")),
        authors="; ".join(_person(name) for name in names if name != "others"),
        year=year_in(fields.get("date", "")) or year_in(fields["year"]),
        url=url,
        doi=doi,
        citation_key=key,
        is_reference=True,
    )


def _person(name: str) -> str:
    return _text(
        parse_single_name_into_parts(name, strict=False).merge_first_name_first if "," in name else name
    )


def _text(latex: str) -> str:
    text = LATEX.sub(lambda found: _converted(found[0]), " ".join(latex.split()))
    for written, meant in LIGATURES.items():
        text = text.replace(written, meant)
    return text.strip()


@lru_cache(maxsize=10_000)
def _converted(latex: str) -> str:
    try:
        return _converter.latex_to_text(latex)
    except Exception:  # it raises errors of any kind on a command that lacks its arguments
        return re.sub(r"\\[A-Za-z]+", " ", latex)
