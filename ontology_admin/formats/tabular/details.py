"""The optional columns of a hierarchy table, which carry what id, parent and label cannot."""

import re
from collections.abc import Iterable, Sequence

from core.tables import Table, fold_header

from ..draft import distinct_names
from ..ids import is_iri
from ..records import ConceptRecord

_TAGGED = re.compile(r"([^@]+)@\s*([A-Za-z]{2,8}(?:-[A-Za-z0-9]{1,8})*)")
_ITEM = re.compile(r"(?:[^|\\]++|\\.?)++", re.DOTALL)
_DETAILS = {
    "definition": "definition",
    "synonyms": "synonyms",
    "kind": "kind",
    "iri": "iri",
    "deprecated": "deprecated",
    "replacedby": "replaced_by",
    "altids": "alt_ids",
    "equivalents": "equivalents",
}


def join_list(items: Iterable[str]) -> str:
    return " | ".join(item.replace("\\", "\\\\").replace("|", "\\|") for item in items)


def split_list(cell: str) -> list[str]:
    items = (re.sub(r"\\([\\|])", r"\1", item.strip()) for item in _ITEM.findall(cell))
    return list(filter(None, items))


def read_details(table: Table, records: Sequence[ConceptRecord]) -> None:
    """Applies the optional columns to each row's record."""
    for header, cells in zip(table.header, table.columns, strict=True):
        if detail := _detail_of(header):
            for record, cell in zip(records, cells, strict=True):
                if cell:
                    _apply(record, *detail, cell)


def detail_headers(table: Table) -> set[str]:
    return {header for header in table.header if _detail_of(header)}


def _detail_of(header: str) -> tuple[str, str] | None:
    """The detail and language that a header such as `definition@fr` names."""
    tagged = _TAGGED.fullmatch(header)
    name, language = (fold_header(tagged[1]), tagged[2].lower()) if tagged else (fold_header(header), "")
    return (
        (_DETAILS.get(name, name), language) if name in _DETAILS or (language and name == "label") else None
    )


def _apply(record: ConceptRecord, detail: str, language: str, cell: str) -> None:
    match detail:
        case "label":
            record.labels.setdefault(language, cell)
            if record.labels.get("") == cell:  # the plain label column only repeated it
                del record.labels[""]
        case "definition":
            record.definitions.setdefault(language, cell)
        case "synonyms":
            record.synonyms[language] = _joined(record, record.synonyms.get(language, []), cell)
        case "kind" if cell.lower() == "instance":
            record.kind = "instance"
        case "iri" if cell != record.id and is_iri(cell):
            record.iri = cell
        case "deprecated":
            record.deprecated = cell.lower() in ("true", "yes", "y", "1", "x")
        case "replaced_by":
            record.replaced_by = cell
        case "alt_ids":
            record.alt_ids = _joined(record, record.alt_ids, cell)
        case "equivalents":
            record.equivalents = _joined(record, record.equivalents, cell)


def _joined(record: ConceptRecord, known: list[str], cell: str) -> list[str]:
    return distinct_names(record.id, known + split_list(cell))
