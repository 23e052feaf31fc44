"""Stored files. Each ontology keeps all of its own in the folder named by its uid."""

from collections.abc import Container
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction


class WholeFiles(FileSystemStorage):
    """Leaves no part of a file that it could not save, which would keep a full disk full."""

    def _save(self, name: str, content: File[Any]) -> str:
        try:
            return super()._save(name, content)  # type: ignore[misc]
        except Exception:
            with suppress(OSError):
                self.delete(name)
            raise


class Listing(NamedTuple):
    folders: list[str]
    files: list[str]


def listing(folder: str) -> Listing:
    """The names in a folder. One that does not exist is empty, as in a storage without real folders."""
    try:
        return Listing(*default_storage.listdir(folder))
    except FileNotFoundError:
        return Listing([], [])


def delete_on_commit(name: str) -> None:
    """For the file of a deleted row, which a rollback would bring back. An empty name means no file."""
    if name:
        transaction.on_commit(lambda: default_storage.delete(name))


def delete_folder(folder: str) -> None:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in folders:
        delete_folder(f"{folder}/{name}")
    for name in files:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)


def delete_strays(folder: str, wanted: Container[str], before: datetime) -> None:
    """Delete what interrupted attempts left in a folder. Files saved since `before` may be in use."""
    for name in (f"{folder}/{file}" for file in listing(folder).files):
        with suppress(FileNotFoundError):
            if name not in wanted and default_storage.get_modified_time(name) < before:
                default_storage.delete(name)
