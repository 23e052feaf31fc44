"""The formats of an export, and writing a table in each."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from core.errors import InputError
from core.tables.writing import CONTENT_TYPES, check_sheet_size, csv_lines, json_lines, write_workbook
from obum_site.exports.tables import Table
from ontology_admin.models import Ontology
from recommender.coldstart.exports import write_rdf
from recommender.community.exporting import SYNTAXES


class Format(NamedTuple):
    title: str
    extension: str
    media_type: str


RDF_TITLES = {"turtle": "Turtle", "rdfxml": "RDF/XML", "ntriples": "N-Triples", "jsonld": "JSON-LD"}
FORMATS = {
    "csv": Format("CSV", "csv", CONTENT_TYPES["csv"]),
    "xlsx": Format("Excel", "xlsx", CONTENT_TYPES["xlsx"]),
    "jsonl": Format("JSON Lines", "jsonl", "application/jsonl"),
    **{name: Format(title, *SYNTAXES[name]) for name, title in RDF_TITLES.items()},
}


def check_fit(table: Table, as_format: str) -> None:
    """Raises if it is plain, before any row is read, that the format cannot hold the table."""
    if as_format == "xlsx":
        check_sheet_size(len(table.header), table.size or 0)
    if as_format in SYNTAXES and table.about["export"] != "profiles":
        raise InputError("Only profiles are written as RDF. Choose csv, xlsx or jsonl.")
    if as_format in SYNTAXES and table.about["options"]["attributes"]:
        raise InputError("Profiles as RDF have no place for attributes. Leave them out, or choose a table.")


def write(path: Path, ontology: Ontology, table: Table, as_format: str) -> None:
    check_fit(table, as_format)
    with path.open("wb") as output:
        if as_format == "csv":
            output.writelines(map(str.encode, csv_lines(table.header, table.rows)))
        elif as_format == "jsonl":
            output.writelines(json_lines(table.header, table.rows))
        elif as_format == "xlsx":
            about = (["Made with", "Setting"], _flattened(table.about))
            write_workbook(output, {"Data": (table.header, table.rows), "About": about}, path.parent)
        else:
            people = groupby(table.rows, key=lambda row: row[0])
            profiles = ((person, ((row[2], row[3], row[4]) for row in rows)) for person, rows in people)
            write_rdf(output, ontology, profiles, datetime.fromisoformat(table.about["as_of"]), as_format)


def about_text(about: dict[str, Any]) -> bytes:
    return orjson.dumps(about, option=orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE)


def _flattened(about: Any, path: str = "") -> Iterator[list[Any]]:
    if isinstance(about, dict | list):
        for name, value in sorted(about.items()) if isinstance(about, dict) else enumerate(about, 1):
            yield from _flattened(value, f"{path}.{name}" if path else str(name))
    else:
        yield [path, about]
