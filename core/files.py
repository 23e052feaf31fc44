"""From an uploaded file's bytes to its content."""

import gzip
import io
import zlib

import chardet

from core import limits
from core.errors import InputError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    """Refuse content that is too large, or too large for the size of its archive."""
    allowed = min(limits.UNPACKED_BYTES, max(limits.ALWAYS_UNPACKED_BYTES, packed * limits.PACKING_RATIO))
    if unpacked > allowed:
        raise InputError(
            f"{name} unpacks to more than {allowed // limits.MEGABYTE:,} MB, the limit for a file of its "
            "size. Split it, or give it uncompressed."
        )


def unpack(name: str, data: bytes) -> tuple[str, bytes]:
    """The name without `.gz` and the gunzipped content. Other files come back as they are."""
    inner_name = name[:-3] if name.lower().endswith(".gz") else name
    if not data.startswith(b"\x1f\x8b"):
        return inner_name, data
    content = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
            while block := packed.read(4 * limits.MEGABYTE):
                content.write(block)
                check_unpacked_size(name, len(data), content.tell())
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged or incomplete gzip file ({error}).") from error
    return inner_name, content.getvalue()


def decode(name: str, data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, without its byte-order mark."""
    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
    try:
        return data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this is not readable text. Save it as UTF-8.") from error
