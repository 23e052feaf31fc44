"""Copying the stored files while the site changes them, and putting them back."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import IO, Any, NamedTuple
from zipfile import ZipFile

import orjson
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage

from core.errors import InputError
from core.storage import listing
from obum_site.backup.archive import file_member
from obum_site.deployment.agreement import MARK_FILE

CACHE = "cache"
# Lists the files that a restore is adding, so that the next one can clear up after a kill.
JOURNAL = "restoring.json"
BLOCK_BYTES = 1 << 20


class Stamp(NamedTuple):
    size: int
    changed: datetime


def stored_files(folder: str = "") -> Iterator[tuple[str, Stamp]]:
    """All but each ontology's cache. Whatever vanishes during the walk is passed over."""
    folders, files = listing(folder)
    for name in (folder + file for file in files if folder + file not in (JOURNAL, MARK_FILE)):
        with suppress(FileNotFoundError):
            yield name, Stamp(default_storage.size(name), default_storage.get_modified_time(name))
    for inner in folders:
        if inner != CACHE or folder.count("/") != 1:
            yield from stored_files(f"{folder}{inner}/")


class Copies:
    """The stored files, one after another in a nameless scratch file, where nothing can delete them."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._places: dict[str, tuple[Stamp, int, int]] = {}

    @property
    def names(self) -> list[str]:
        return sorted(self._places)

    def catch_up(self, *, keep_deleted: bool = False) -> bool:
        """Copy what is new or has changed. Returns whether storage was just as the copies had it."""
        present = dict(stored_files())
        copied = {name: stamp for name, (stamp, _, _) in self._places.items()}
        for name, stamp in present.items() - copied.items():
            with suppress(FileNotFoundError), default_storage.open(name) as file:
                start = self._scratch.seek(0, 2)
                shutil.copyfileobj(file, self._scratch, BLOCK_BYTES)
                self._places[name] = stamp, start, self._scratch.tell()
        if not keep_deleted:
            self._places = {name: place for name, place in self._places.items() if name in present}
        return present == copied

    def write(self, name: str, member: IO[bytes]) -> None:
        _, start, end = self._places[name]
        self._scratch.seek(start)
        for at in range(start, end, BLOCK_BYTES):
            member.write(self._scratch.read(min(BLOCK_BYTES, end - at)))


class Placing:
    """Adds an archive's files to storage. It harms none that another installation keeps there."""

    def __init__(self, archive: ZipFile, names: list[str]) -> None:
        self._archive, self._names = archive, names
        self._left_over = _read_journal()
        self._added: list[str] = []

    def add(self) -> None:
        needed = [name for name in self._names if not self._is_there(name)]
        _write_journal(self._left_over | set(needed))
        for name in needed:
            self._added.append(name)
            default_storage.delete(name)
            with self._archive.open(file_member(name)) as member:
                default_storage.save(name, File(member))

    def take_back(self) -> None:
        for name in self._added:
            default_storage.delete(name)
        _write_journal(self._left_over)

    def finish(self) -> None:
        for name in self._left_over - set(self._names):
            default_storage.delete(name)
        _write_journal(set())

    def _is_there(self, name: str) -> bool:
        if not default_storage.exists(name):
            return False
        with default_storage.open(name) as stored, self._archive.open(file_member(name)) as member:
            is_same = _digest(stored) == _digest(member)
        if not is_same and name not in self._left_over:
            raise InputError(f"Storage holds another file named {name}. Restore into a new OBUM_DATA_DIR.")
        return is_same


@contextmanager
def placing(archive: ZipFile, names: list[str]) -> Iterator[Placing]:
    """The files that are added within the block stay only if it succeeds."""
    files = Placing(archive, names)
    try:
        yield files
    except BaseException:
        files.take_back()
        raise
    files.finish()


def _digest(file: Any) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()


def _read_journal() -> set[str]:
    with suppress(FileNotFoundError, orjson.JSONDecodeError), default_storage.open(JOURNAL) as journal:
        return set(orjson.loads(journal.read()))
    return set()


def _write_journal(names: set[str]) -> None:
    default_storage.delete(JOURNAL)
    if names:
        default_storage.save(JOURNAL, ContentFile(orjson.dumps(sorted(names))))
