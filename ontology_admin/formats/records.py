"""An ontology as plain values: what readers give, the database stores and writers take."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["class", "instance"]
Origin = Literal["asserted", "derived", "inferred"]


@dataclass(slots=True)
class ConceptRecord:
    """One concept with its links upward. Texts are keyed by language tag, and by "" when untagged."""

    id: str
    iri: str = ""  # empty when the id is the IRI, or when there is none
    kind: Kind = "class"
    labels: dict[str, str] = field(default_factory=dict)
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    definitions: dict[str, str] = field(default_factory=dict)
    parents: dict[str, Origin] = field(default_factory=dict)
    equivalents: list[str] = field(default_factory=list)
    deprecated: bool = False
    replaced_by: str = ""
    alt_ids: list[str] = field(default_factory=list)


@dataclass(slots=True)
class OntologyDocument:
    """One or more files read as one ontology. Every parent, equivalent and replacement is a concept."""

    concepts: dict[str, ConceptRecord]
    format: str
    title: str = ""
    language: str = ""  # the default language of labels
    namespace: str = ""  # what most ids start with
    missing_imports: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """What counts as hierarchy when files are read."""

    part_of: bool = False  # part-of relations become derived links
    instances: bool = True  # named members of classes become concepts
