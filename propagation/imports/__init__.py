"""Storing feedback, items and people, and taking them out again."""

from propagation.imports.direct import add_feedback, add_items
from propagation.imports.jobs import import_table, start_import, start_undo, undo_import
from propagation.imports.staging import stage_upload
from propagation.reading import table_kind

__all__ = [
    "add_feedback",
    "add_items",
    "import_table",
    "stage_upload",
    "start_import",
    "start_undo",
    "table_kind",
    "undo_import",
]
