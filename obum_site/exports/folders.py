"""An export is written on the worker's own disk, then copied into storage. Both places have one name."""

import shutil
import uuid
from pathlib import Path

from django.conf import settings

from core.storage import delete_folder


def exports_folder(ontology_uid: uuid.UUID) -> str:
    return f"{ontology_uid}/exports"


def scratch_folder(folder: str = "") -> Path:
    return Path(settings.DATA_DIR) / "scratch" / folder


def delete_export_folder(folder: str) -> None:
    shutil.rmtree(scratch_folder(folder), ignore_errors=True)
    delete_folder(folder)
