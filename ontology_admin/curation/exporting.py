"""A stored ontology as a file, at any revision."""

from typing import NamedTuple

from core.memo import Memo
from ontology_admin.curation.sources import files_at, options_of
from ontology_admin.editing import document_at
from ontology_admin.formats import Export, write_ontology
from ontology_admin.models import Ontology

# The export page first asks what a format leaves out and then for the file. Both come from one run.
_recent: Memo[Export] = Memo(size=2)


class Exported(NamedTuple):
    name: str
    revision: int
    export: Export


def export_ontology(ontology: Ontology, as_format: str, revision: int | None = None) -> Exported:
    number = ontology.revision if revision is None else revision

    def write() -> Export:
        document, merged = document_at(ontology, number)
        return write_ontology(document, as_format, files_at(ontology, number), options_of(ontology), merged)

    export = _recent.get((ontology.uid, ontology.name, ontology.namespace, number, as_format), write)
    variant = "-skos" if as_format == "skos" else ""
    return Exported(f"{ontology.slug}-r{number}{variant}.{export.extension}", number, export)
