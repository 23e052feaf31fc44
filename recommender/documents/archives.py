"""The files inside gzip, bzip2, xz, zip and tar files."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from core import limits
from core.errors import InputError
from core.files import check_unpacked_size, read_packed
from recommender.documents.document import Unreadable, one_line

Member = tuple[str, Callable[[], Any]]  # a name, and what opens it

COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
SYSTEM_FILE = re.compile(r"(^|/)(__MACOSX/|\.[^/]*$|Thumbs\.db$|desktop\.ini$)")
OFFICE_FILE = re.compile(r"\.(docx|xlsx|pptx|od[tsp]|epub)$", re.IGNORECASE)


class _OverLimit(InputError):
    """Ends the reading of the whole archive."""


class _Unpacker:
    """Counts bytes and files over all levels of one upload."""

    def __init__(self, packed: int) -> None:
        self.packed, self.unpacked, self.count = packed, 0, 0

    def files(self, name: str, data: bytes, depth: int) -> Iterator[tuple[str, bytes] | Unreadable]:
        members = _members(name, data)
        if members is None:
            yield name, data
            return
        if depth >= limits.ARCHIVE_DEPTH:
            raise InputError(f"It is packed more than {limits.ARCHIVE_DEPTH} times over. Unpack it first.")
        self.count += len(members)
        if self.count > limits.ARCHIVE_MEMBERS:
            raise _OverLimit(f"It holds more than {limits.ARCHIVE_MEMBERS:,} files. Split it.")
        for inner, opener in members:
            try:
                yield from self.files(inner, self._content(opener), depth + 1)
            except _OverLimit:
                raise
            except DAMAGE as error:
                yield Unreadable(inner, _cause(error))

    def _content(self, opener: Callable[[], Any]) -> bytes:
        return read_packed(opener, partial(self._count_bytes, self.unpacked))

    def _count_bytes(self, earlier: int, size: int) -> None:
        self.unpacked = earlier + size
        try:
            check_unpacked_size("It", self.packed, self.unpacked)
        except InputError as error:
            raise _OverLimit(str(error)) from None


def read_each[T](
    name: str, data: bytes, read: Callable[[str, bytes], Iterable[T]]
) -> Iterator[T | Unreadable]:
    """What `read` finds in each file, packed or not. A file that it refuses does not stop the others."""
    for found in _files_in(name, data):
        if isinstance(found, Unreadable):
            yield found
            continue
        try:
            yield from read(*found)
        except InputError as error:
            yield Unreadable(found[0], str(error))


def _files_in(name: str, data: bytes) -> Iterator[tuple[str, bytes] | Unreadable]:
    """The file itself or, if it is packed, each file in it. Nothing is written to disk."""
    try:
        yield from _Unpacker(len(data)).files(name, data, 0)
    except DAMAGE as error:
        yield Unreadable(name, _cause(error))


def _members(name: str, data: bytes) -> list[Member] | None:
    for signature, opener in COMPRESSIONS.items():
        if re.match(signature, data):
            return [(re.sub(r"(?i)\.(gz|bz2|xz)$", "", name), partial(opener, io.BytesIO(data)))]
    members: list[Member]
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not OFFICE_FILE.search(name):
        zipped = zipfile.ZipFile(io.BytesIO(data))
        members = [(i.filename, partial(zipped.open, i)) for i in zipped.infolist() if i.filename[-1:] != "/"]
    elif data[257:263] in (b"ustar\0", b"ustar "):
        tar = tarfile.TarFile(fileobj=io.BytesIO(data))
        members = [(info.name, partial(tar.extractfile, info)) for info in tar if info.isfile()]
    else:
        return None
    members = [(f"{name}/{one_line(n)}", opener) for n, opener in members if not SYSTEM_FILE.search(n)]
    if not members:
        raise InputError("The archive holds no files.")
    return members


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if "encrypted" in str(error):
        return "It is protected by a password. Unpack it first."
    return f"The packed file is damaged or incomplete ({error})."
