"""From an uploaded file's bytes to its content."""

import gzip
import io
import re
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import chardet

from core import limits
from core.errors import InputError

BLOCK_BYTES = limits.MEGABYTE
UNMEASURED_BYTES = 256 * limits.MEGABYTE
GZIP_START = b"\x1f\x8b"
OTHER_PACKING = re.compile(rb"BZh[1-9]1AY&SY|\xfd7zXZ\x00|7z\xbc\xaf|\x28\xb5\x2f\xfd")  # bzip2, xz, 7z, zstd
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def load_file(path: str | Path) -> bytes:
    """The bytes of a file named on the command line, which has the limit of an upload."""
    most = limits.UPLOAD_BYTES
    try:
        with Path(path).open("rb") as file:
            if Path(path).stat().st_size <= most:
                content = io.BytesIO()
                while content.tell() <= most and content.write(file.read(BLOCK_BYTES)):
                    pass  # a pipe states no size
                if content.tell() <= most:
                    return content.getvalue()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    raise InputError(f"{path} is larger than {most // limits.MEGABYTE:,} MB. Gzip or split it.")


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    """Refuse content that is too large, or too large for the size of its archive."""
    allowed = min(limits.UNPACKED_BYTES, max(limits.ALWAYS_UNPACKED_BYTES, packed * limits.PACKING_RATIO))
    if unpacked > allowed:
        raise InputError(
            f"{name} unpacks to more than {allowed // limits.MEGABYTE:,} MB, the limit for a file of its "
            "size. Split it, or give it uncompressed."
        )


def check_repeated_text(what: str, added: int) -> None:
    """Refuse a file in which names for long texts are used so often that they add this many characters."""
    if added > limits.ALWAYS_UNPACKED_BYTES:
        most = limits.ALWAYS_UNPACKED_BYTES // limits.MEGABYTE
        raise InputError(f"{what} stand for more than the limit of {most} MB of text.")


def read_packed(opener: Callable[[], Any], check: Callable[[int], None]) -> bytes:
    """A stream's content, if `check` accepts its size. A large one is measured before it is kept."""
    blocks, size = [], 0
    with opener() as packed:
        while block := packed.read(BLOCK_BYTES):
            check(size := size + len(block))
            if size <= UNMEASURED_BYTES:
                blocks.append(block)
    if size <= UNMEASURED_BYTES:
        return b"".join(blocks)
    blocks.clear()
    with opener() as packed:
        return packed.read(size)


def unpack(name: str, data: bytes) -> tuple[str, bytes]:
    """The name without `.gz` and the gunzipped content. Other files come back as they are."""
    inner_name = name[:-3] if name.lower().endswith(".gz") else name
    if OTHER_PACKING.match(data):
        raise InputError(f"{name} is packed, but not with gzip. Unpack it first.")
    if not data.startswith(GZIP_START):
        return inner_name, data
    try:
        unpacked = read_packed(
            lambda: gzip.GzipFile(fileobj=io.BytesIO(data)), partial(check_unpacked_size, name, len(data))
        )
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged or incomplete gzip file ({error}).") from error
    if unpacked.startswith(GZIP_START):
        raise InputError(f"{name} is packed more than once. Unpack it first.")
    return inner_name, unpacked


def decode(name: str, data: bytes, errors: str = "strict") -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, without its byte-order mark."""
    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
    try:
        return data.decode(found["encoding"] or "utf-8", errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this is not readable text. Save it as UTF-8.") from error


def opening_text(data: bytes) -> str:
    """Enough of a file's text to tell its format."""
    return decode("", data[:4096], "replace")
