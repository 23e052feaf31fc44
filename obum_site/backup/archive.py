"""The archive: a zip file of a manifest, the secret key, a member for each table, and the stored files."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import orjson

from core.errors import InputError

FORMAT = 1
MANIFEST = "obum-backup.json"
SECRET_KEY = "secret-key"
# What zipfile raises, besides OSError, when bytes of an archive have changed.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


@dataclass(frozen=True)
class TableEntry:
    columns: list[str]
    rows: int
    last_id: int | None  # the highest ever given out, since links and caches may name deleted rows


@dataclass(frozen=True)
class Manifest:
    created: str
    database: str
    migrations: list[tuple[str, str]]
    tables: dict[str, TableEntry]
    files: list[str]
    format: int = FORMAT

    @property
    def summary(self) -> str:
        ontologies, events = (
            self.tables[name].rows for name in ("ontology_admin_ontology", "propagation_event")
        )
        counts = {"ontologies": ontologies, "events": events, "files": len(self.files)}
        return ", ".join(f"{name}: {count:,}" for name, count in counts.items())


def table_member(table: str) -> str:
    return f"tables/{table}.jsonl"


def file_member(name: str) -> str:
    return f"files/{name}"


def newer_release(name: str, sign: str) -> InputError:
    return InputError(f"{name} comes from a newer release of OBUM ({sign}). Upgrade this one first.")


@contextmanager
def replacing(path: Path) -> Iterator[Any]:
    """A private file that takes the place of `path` once it is whole and on disk."""
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", suffix=".part", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).replace(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def is_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except DAMAGE:
        return False


@contextmanager
def reading(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    """Damage shows as each member is read to its end, and leaves the block as an InputError."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive, _manifest(archive, path.name)
    except DAMAGE as error:
        raise InputError(f"{path.name} is damaged, cut short or not an OBUM backup ({error}).") from error


def _manifest(archive: zipfile.ZipFile, name: str) -> Manifest:
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise InputError(f"{name} is encrypted or damaged. Give the file as `backup` wrote it.")
    try:
        given = orjson.loads(archive.read(MANIFEST))
        if given["format"] > FORMAT:
            raise newer_release(name, f"format {given['format']}")
        manifest = Manifest(
            created=given["created"],
            database=given["database"],
            migrations=[(app, migration) for app, migration in given["migrations"]],
            tables={table: TableEntry(**entry) for table, entry in given["tables"].items()},
            files=given["files"],
        )
    except (KeyError, TypeError, orjson.JSONDecodeError) as error:
        raise zipfile.BadZipFile(f"it has no readable {MANIFEST}") from error
    wanted = {SECRET_KEY, *map(table_member, manifest.tables), *map(file_member, manifest.files)}
    if missing := wanted - set(archive.namelist()):
        raise zipfile.BadZipFile(f"{min(missing)} is missing")
    return manifest
