"""Feedback, items and people tables as checked columns. Works without Django."""

from propagation.reading.feedback import FeedbackRows, read_feedback
from propagation.reading.guessing import Question, interpret, open_table, table_kind
from propagation.reading.interpretation import FIELDS, Interpretation, Kind
from propagation.reading.records import Records, read_items, read_people

__all__ = [
    "FIELDS",
    "FeedbackRows",
    "Interpretation",
    "Kind",
    "Question",
    "Records",
    "interpret",
    "open_table",
    "read_feedback",
    "read_items",
    "read_people",
    "table_kind",
]
