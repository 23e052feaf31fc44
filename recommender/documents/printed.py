"""PDF and PostScript, each read by another process within limits of time and memory."""

import json
import re
import shutil
from pathlib import Path

from core import limits
from core.confined import Crashed, python_program, run_confined
from core.errors import InputError
from recommender.documents.addresses import DOI, doi_in
from recommender.documents.document import Document, first_line

GHOSTSCRIPT = "-q -dSAFER -dBATCH -dNOPAUSE -dFILTERIMAGE -sDEVICE=pdfwrite -sOutputFile=result -_"
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read_pdf(name: str, data: bytes) -> Document:
    program = python_program(Path(__file__).with_name("pdf_process.py"), str(limits.TEXT_CHARACTERS))
    found = json.loads(_convert(program, data, "The PDF is damaged"))
    if "error" in found:
        locked = "password" in found["error"].lower()
        raise InputError(
            "The PDF is protected by a password." if locked else "The PDF is damaged or incomplete."
        )
    text = "\n\n".join(found["pages"]).translate(LIGATURES)
    if not re.search(r"\w", text):
        raise InputError("It has no text, as with a scan. Run text recognition (OCR) on it first.")
    stated, first_page = found["stated"], found["pages"][0]
    title = stated.get("Title", "")
    # Programs often state a file's or a template's name as the title.
    if not _letters(title) or _letters(title) not in _letters(text[:3000]):
        title = found["heading"].translate(LIGATURES) or first_line(text)
    names = re.split(r";| and |,(?= \S+ \S)", stated.get("Author", ""))
    page_letters = _letters(first_page)
    authors = [name.strip() for name in names if _letters(name) and _letters(name) in page_letters]
    seen = DOI.search(first_page)
    return Document(name, title, text, "; ".join(authors), seen_doi=doi_in(seen[0]) if seen else "")


def read_postscript(name: str, data: bytes) -> Document:
    ghostscript = shutil.which("gs")
    if not ghostscript:
        raise InputError(
            "PostScript needs Ghostscript on the server. Install it, or convert the file to PDF."
        )
    failure = "Ghostscript cannot read it: the PostScript is damaged, tries to use other files"
    return read_pdf(name, _convert([ghostscript, *GHOSTSCRIPT.split()], data, failure))


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.casefold())


def _convert(command: list[str], data: bytes, failure: str) -> bytes:
    """Ghostscript's -dSAFER leaves TMPDIR open to the document, so that must be an empty folder."""
    memory = limits.CONVERTER_MEMORY
    try:
        return run_confined(
            command, data, seconds=limits.CONVERTER_SECONDS, memory=memory, output=limits.DOCUMENT_BYTES
        )
    except Crashed:
        raise InputError(
            f"{failure}, or needs more than {memory // limits.MEGABYTE:,} MB of memory."
        ) from None
