"""Writes an ontology as a table with a row per link."""

from core.tables import write_table

from ..labels import pick_text
from ..records import ConceptRecord, OntologyDocument
from .details import join_list


def write_hierarchy(document: OntologyDocument, as_format: str) -> bytes:
    """The columns id, parent and label, and each optional column that some concept needs."""
    records = [record for _, record in sorted(document.concepts.items())]
    details = list(map(_details, records))
    extra = sorted({*cells for cells in details})
    has_derived = any("derived" in record.parents.values() for record in records)
    rows = []
    for record, cells in zip(records, details, strict=True):
        label = record.labels.get("") or pick_text(record.labels, "", document.language)
        for number, (parent, origin) in enumerate(sorted(record.parents.items()) or [("", "")]):
            once = ["" if number else cells.get(column, "") for column in extra]
            rows.append([record.id, parent, label, *[origin] * has_derived, *once])
    return write_table(["id", "parent", "label", *["origin"] * has_derived, *extra], rows, as_format)


def _details(record: ConceptRecord) -> dict[str, str]:
    cells = {
        "kind": "instance" if record.kind == "instance" else "",
        "iri": record.iri,
        "deprecated": "true" if record.deprecated else "",
        "replaced_by": record.replaced_by,
        "alt_ids": join_list(sorted(record.alt_ids)),
        "equivalents": join_list(record.equivalents),
    }
    cells |= {f"label@{tag}": text for tag, text in record.labels.items() if tag}
    cells |= {f"definition@{tag}".rstrip("@"): text for tag, text in record.definitions.items()}
    cells |= {
        f"synonyms@{tag}".rstrip("@"): join_list(sorted(texts)) for tag, texts in record.synonyms.items()
    }
    return {column: cell for column, cell in cells.items() if cell}
