"""Changing an ontology: `plan` works an edit out, `commit` makes it a revision, `document_at` looks back."""

from .committing import commit
from .planning import Edit, Plan, Replacement, plan
from .states import State, document_at

__all__ = ["Edit", "Plan", "Replacement", "State", "commit", "document_at", "plan"]
