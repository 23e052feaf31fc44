"""Choosing items for a person, on arrays and without Django. docs/reference/library.md has the methods."""

from .catalogue import Catalogue
from .methods import DEFAULT_METHOD, METHODS, Pick, Ranker
from .readers import Readers, Similar, study_readers
from .strengths import warm_up
from .taste import Taste

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "Catalogue",
    "Pick",
    "Ranker",
    "Readers",
    "Similar",
    "Taste",
    "study_readers",
    "warm_up",
]
