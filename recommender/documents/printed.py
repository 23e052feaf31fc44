"""PDF and PostScript, each read by another process within limits of time and memory."""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from core import limits
from core.errors import InputError
from recommender.documents.addresses import DOI, doi_in
from recommender.documents.document import Document, first_line

GHOSTSCRIPT = "-q -dSAFER -dBATCH -dNOPAUSE -dFILTERIMAGE -sDEVICE=pdfwrite -sOutputFile=result -_"
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read_pdf(name: str, data: bytes) -> Document:
    program = [sys.executable, "-P", str(Path(__file__).with_name("pdf_process.py"))]
    found = json.loads(_convert([*program, str(limits.TEXT_CHARACTERS)], data, "The PDF is damaged."))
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
    failure = "Ghostscript cannot read it: the PostScript is damaged, or tries to use other files."
    return read_pdf(name, _convert([ghostscript, *GHOSTSCRIPT.split()], data, failure))


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.casefold())


def _convert(command: list[str], data: bytes, failure: str) -> bytes:
    """Runs in an empty folder that is also TMPDIR, since -dSAFER leaves that one open to the document."""
    with tempfile.TemporaryDirectory() as folder:
        inherited = {name: os.environ[name] for name in ("HOME", "PYTHONPATH") if name in os.environ}
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env={**inherited, "TMPDIR": folder},
        ) as process:
            _restrain(process.pid)  # it waits for its input, so this comes in time
            try:
                process.communicate(data, timeout=limits.CONVERTER_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                raise InputError(f"Reading it took more than {limits.CONVERTER_SECONDS} seconds.") from None
        result = Path(folder, "result")
        if process.returncode or not result.exists():
            raise InputError(failure)
        return result.read_bytes()


def _restrain(pid: int) -> None:
    if sys.platform == "linux":
        with suppress(ProcessLookupError):
            resource.prlimit(pid, resource.RLIMIT_AS, (limits.CONVERTER_MEMORY,) * 2)
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (limits.DOCUMENT_BYTES,) * 2)
            resource.prlimit(pid, resource.RLIMIT_CPU, (2 * limits.CONVERTER_SECONDS,) * 2)
