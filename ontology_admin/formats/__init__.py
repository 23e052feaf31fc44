"""Ontology files in and out, without Django."""

from .reading import read_files, read_ontology
from .records import ConceptRecord, OntologyDocument, ReadOptions

__all__ = ["ConceptRecord", "OntologyDocument", "ReadOptions", "read_files", "read_ontology"]
