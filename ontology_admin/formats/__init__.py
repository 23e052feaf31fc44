"""Ontology files in and out, without Django."""

from .reading import read_files, read_ontology
from .records import ConceptRecord, OntologyDocument, ReadOptions
from .writing import EXPORT_FORMATS, Export, write_ontology

__all__ = [
    "EXPORT_FORMATS",
    "ConceptRecord",
    "Export",
    "OntologyDocument",
    "ReadOptions",
    "read_files",
    "read_ontology",
    "write_ontology",
]
