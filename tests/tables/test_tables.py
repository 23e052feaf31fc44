import gzip
import io
from datetime import datetime

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from core import files, limits
from core.errors import InputError
from core.tables import read_table, write_table

KNOWN = ["person", "concept", "rating"]
CLEAN = "person,concept,rating\n007,Café,7\nNA,tea,2\n"
ROWS = [("007", "Café", "7"), ("NA", "tea", "2")]


def cells(data, known=KNOWN):
    return [row for _, row in read_table("t.csv", data, known).rows()]


def workbook(fill):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output) as book:
        fill(book)
    return output.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
        *(CLEAN.replace(",", separator).encode() for separator in [";", "\t", "|", " , "]),
        *(CLEAN.replace("\n", end).encode() for end in ["\r\n", "\r", "\n\n", "\n,,\n"]),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
        ("Rating\n# made today, by us\n\n" + CLEAN + "# the end\n").encode(),
        CLEAN.replace("7\n", "7,,\nperson,concept,rating\n").encode(),
        gzip.compress(CLEAN.encode()),
        '{"person":"007","concept":"Café","rating":7.0}\n\n{"rating":2,"concept":"tea","person":"NA"}'.encode(),
        write_table(KNOWN, [["007", "Café", 7.0], ["NA", "tea", 2]], "xlsx"),
    ],
    ids=lambda data: repr(data[:24]),
)
def test_every_spelling_gives_the_same_cells(data):
    assert cells(data) == ROWS


def test_rows_know_their_lines_and_headers_match_in_any_case():
    table = read_table("t.csv", b'Title\n\nPERSON,Concept\na,"x\ny"\n\nb\n', KNOWN)
    assert list(table.rows()) == [(4, ("a", "x\ny")), (7, ("b", ""))]
    assert table.column("user", "person") == ["a", "b"]
    assert table.warning.startswith("Line 7 has fewer cells")


def test_an_unknown_header_is_the_first_full_row():
    assert read_table("t.csv", b"Our list\nwho;what\na;person\n", KNOWN).header == ["who", "what"]


def test_quotes_in_plain_tsv_are_text():
    assert cells(b'person\tconcept\na\t"Heroes" (album)\n') == [("a", '"Heroes" (album)')]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"person,concept\na,b\nc,d,e\n", "line 3: the row has 3 cells"),
        (b'person,concept\na,"b\nc,d\n', "line 2: a quotation mark"),
        (b'person,concept\na,"b\nc,"d"\n', "line 2: a quotation mark"),
        (b'{"person": "a"}\n{"person": \n', "line 2: JSON Lines"),
        (b'# note\n[\n {"person": "a"}]', "one JSON list"),
        (b" \n", "is empty"),
        (b"PK\x03\x04 cut short", "not a readable spreadsheet"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
    ],
)
def test_damage_is_named(data, message):
    with pytest.raises(InputError, match=message):
        cells(data)


def test_two_different_columns_with_one_name_are_refused():
    with pytest.raises(InputError, match="2 columns are called"):
        read_table("t.csv", b"person,concept,Concept\na,b,c\n", KNOWN).find("concept")


def test_a_gzip_bomb_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        files.unpack("t.csv.gz", gzip.compress(bytes(5_000_000)))


def test_a_far_off_cell_is_refused_before_the_sheet_is_allocated():
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write(0, 0, "person")
        sheet.write(60_000, 1000, "x")

    with pytest.raises(InputError, match="stray cells far from the table"):
        cells(workbook(fill))


def test_the_sheet_with_the_table_is_found():
    def fill(book):
        book.add_worksheet().write(0, 0, "Read me")
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["person", "concept", "time"])
        sheet.write_row(3, 1, [7, "tea"])
        sheet.write(3, 3, datetime(2024, 2, 1, 9, 30), book.add_format({"num_format": "dd/mm/yy hh:mm"}))

    assert list(read_table("t.xlsx", workbook(fill), KNOWN).rows()) == [
        (4, ("7", "tea", "2024-02-01T09:30:00"))
    ]


def test_text_never_becomes_a_formula():
    assert write_table(["a", "b", "c"], [["=1+1", -1.5, "@x"]]) == b"a,b,c\n'=1+1,-1.5,'@x\n"


TEXT = st.text("ab=+-@'\",;\t\n|#<>&é1 ", min_size=1).map(str.strip).filter(bool) | st.just("<r>x</r>")


@pytest.mark.parametrize("as_format", ["csv", "xlsx"])
@settings(max_examples=30, deadline=None, derandomize=True)
@given(rows=st.lists(st.tuples(TEXT, TEXT, st.floats(allow_nan=False, allow_infinity=False)), max_size=5))
def test_our_output_reads_back_unchanged(as_format, rows):
    data = write_table(KNOWN, rows, as_format)
    assert [(a, b, float(c)) for a, b, c in cells(data)] == rows
    assert data == write_table(KNOWN, rows, as_format)
