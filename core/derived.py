"""Arrays that can be computed again, kept as npz files in Django's storage. A file is never rewritten."""

import io
import uuid
from collections.abc import Mapping
from typing import Any

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


def save_arrays(folder: str, arrays: Arrays) -> str:
    """Returns the new file's name. No other file ever has it, so it can key a cache."""
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    return default_storage.save(f"{folder}/{uuid.uuid4().hex}.npz", ContentFile(content.getvalue()))


def load_arrays(name: str) -> Arrays:
    """Raises FileNotFoundError if the file has been deleted."""
    with default_storage.open(name) as file, np.load(file, allow_pickle=False) as arrays:
        return dict(arrays)
