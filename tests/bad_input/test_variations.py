"""A file as people really save it gives the result of a clean one, in every format."""

import csv
import gzip
import io
import re
from contextlib import suppress

import pytest

from core.errors import InputError
from core.tables import write_table
from tests.bad_input.hostile import workbook
from tests.bad_input.readers import SAMPLES, ontology, relations, table
from tests.formats.samples import links, read
from tests.library.samples import zipped


def saved_as(text, encoding):
    """As an editor saves it, which keeps the declared encoding true."""
    if text.startswith(("<Ontology", "<rdf:RDF")):
        text = f'<?xml version="1.0" encoding="UTF-8"?>{text}'
    return re.sub('(?i)(?<==)"utf-8"', f'"{encoding}"', text).encode(encoding)


TEXTS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: saved_as(text, "utf-16"),
    "Windows-1252": lambda text: saved_as(text, "windows-1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "empty lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "trailing spaces": lambda text: re.sub(r'(?<!")\n', "  \n", text).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def delimited(rows, delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue().encode()


def respelt(pattern, replacement):
    return lambda rows: delimited([[re.sub(pattern, replacement, cell) for cell in row] for row in rows], ";")


def typed(cell):
    return float(cell) if re.fullmatch(r"[\d.]+", cell) else cell


DATE = r"(\d{4})-(\d\d)-(\d\d)"
TABLES = {
    "semicolons": lambda rows: delimited(rows, ";"),
    "tabs": lambda rows: delimited(rows, "\t"),
    "pipes": lambda rows: delimited(rows, "|"),
    "all quoted": lambda rows: delimited(rows, quoting=csv.QUOTE_ALL),
    "sep line": lambda rows: b"sep=;\r\n" + delimited(rows, ";"),
    "title rows": lambda rows: delimited([["Our list"], ["Exported on Monday", "by Ann"], [], *rows]),
    "empty rows": lambda rows: delimited([line for row in rows for line in (row, [""] * len(row))]),
    "empty columns": lambda rows: delimited([["", *row, "", ""] for row in rows]),
    "padded cells": lambda rows: delimited([[f" {cell} " for cell in row] for row in rows]),
    "header in capitals": lambda rows: delimited([[cell.upper() for cell in rows[0]], *rows[1:]]),
    "repeated header": lambda rows: delimited([*rows[:2], rows[0], *rows[2:]]),
    "decimal commas": respelt(r"^(\d+)\.(\d+)$", r"\1,\2"),
    "thousands": respelt(r"^1234\.5$", "1,234.5"),
    "dotted dates": respelt(DATE, r"\3.\2.\1"),
    "day first": respelt(DATE, r"\3/\2/\1"),
    "month first": respelt(DATE, r"\2/\3/\1"),
    "total row": lambda rows: delimited([*rows, ["Total", *[""] * (len(rows[0]) - 2), "1,236.0"]]),
    "spreadsheet": lambda rows: write_table(rows[0], [list(map(typed, row)) for row in rows[1:]], "xlsx"),
}
CASES = [
    pytest.param(sample, vary, given, id=f"{name}, {change}")
    for name, sample in SAMPLES.items()
    for changes, given in ((TEXTS, sample.text), (TABLES, sample.rows))
    for change, vary in changes.items()
    if given
]


@pytest.mark.parametrize(("sample", "vary", "given"), CASES)
def test_a_variation_gives_the_same_result(sample, vary, given):
    assert sample.read(vary(given)) == sample.read(sample.text.encode())


@pytest.mark.parametrize("name", SAMPLES)
def test_a_clean_file_is_read_in_full(name):
    sample = SAMPLES[name]
    result = sample.read(sample.text.encode())
    assert len(result) >= (len(sample.rows) - 1 if sample.rows else 1)
    assert isinstance(result, dict) or not any(isinstance(each, str) for each in result)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'<?xml version="1.0"?><Ontology>Th\xe9</Ontology>', "encoding"),
        (b'// exported\n{\n"graphs": []}', "JSON allows no comment"),
        (b'```json\n{\n"graphs": []}\n```', "JSON allows no comment"),
        (zipped({"tea.owl": "<a/>"}), "Unpack it"),
    ],
    ids=["undeclared encoding", "comment", "fence", "zip"],
)
def test_a_variation_that_cannot_be_read_is_named(data, message):
    with pytest.raises(InputError, match=message):
        ontology(data)


def test_json_lines_may_stand_in_a_markdown_fence():
    text = SAMPLES["JSON Lines"].text
    assert table(f"```json\n{text}```\n".encode()) == table(text.encode())


def test_a_total_row_is_reported_but_a_concept_called_total_stays():
    assert "line 4: the row is a total" in read("id,parent\na,\nb,a\nTotal,\n").warnings[0]
    assert ("a", "Total") in links(read("id,parent\na,Total\nTotal,\n"))
    assert "Total" in read("id,parent,label\na,,A\nTotal,a,An oil company\n").concepts
    assert "9" in read("id,parent,label\n1,,A\n9,1,Total\n").concepts


def test_a_parent_in_another_letter_case_is_no_new_concept():
    assert links(read("id,parent,label\ntea,,Hot tea\na,TEA,A\nb,hot tea,B\n")).keys() == {
        ("a", "tea"),
        ("b", "tea"),
    }


NUMBER_COLUMNS = [
    (table, "person,concept,value", "ann,tea"),
    (table, "person,concept,time", "ann,tea"),
    (table, "person,item,quality", "ann,p1"),
    (table, "person,concept,low,high,rating", "ann,tea,1,5"),
    (table, "person,concept,rating,low,high", "ann,tea,2,1"),
    (table, "item,concept,confidence", "p1,tea"),
    (table, "item,title,year", "p1,Tea"),
    (relations, "person,other,weight", "ann,bob"),
]


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity", "1e999", "1e308", "9" * 400], ids=len)
@pytest.mark.parametrize(("read", "header", "row"), NUMBER_COLUMNS, ids=[case[1] for case in NUMBER_COLUMNS])
def test_a_row_with_a_number_that_is_not_finite_or_would_overflow_is_left_out(read, header, row, number):
    def as_csv(number):
        return f"{header}\n{row},{number}\n".encode()

    def as_json(number):
        values = [*(f'"{cell}"' for cell in row.split(",")), number]
        pairs = (f'"{key}": {value}' for key, value in zip(header.split(","), values, strict=True))
        return f"{{{', '.join(pairs)}}}".encode()

    for written in as_csv, as_json:
        assert read(written(3 if "rating" in header else 1))
        with suppress(InputError):
            assert not read(written(number))


def test_a_spreadsheet_cell_that_is_not_finite_is_not_taken_for_an_empty_one():
    def row(*cells):
        text = '<c t="inlineStr"><is><t>{}</t></is></c>'
        return f"<row>{''.join(cell if cell[0] == '<' else text.format(cell) for cell in cells)}</row>"

    rows = [row("ann", "tea", f"<c><v>{number}</v></c>") for number in ("NaN", "inf", "1e999", "1e308", "2")]
    events = table(zipped(workbook(row("person", "concept", "value") + "".join(rows))))
    assert [event[3] for event in events] == [2]
