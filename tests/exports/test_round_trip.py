"""Our own exports import again unchanged."""

import csv
import io
import json
import zipfile
from itertools import product

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from obum_site.exports.tables import table_of
from propagation.imports import import_table, undo_import
from propagation.imports.direct import add_feedback, add_items
from propagation.models import Event

FORMATS = ["csv", "xlsx", "jsonl"]
PIECES = [
    "=",
    "+",
    "-",
    "@",
    "'",
    '"',
    ",",
    ";",
    "|",
    " ",
    "#",
    "007",
    "1e5",
    "1.50",
    "NA",
    "é",
    "<r>",
    "</r>",
    "_x000A_",
]
ids = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join).map(str.strip).filter(bool)
texts = st.lists(st.sampled_from([*PIECES, "\t", "\n", "\r", "\r\n", "\x01"]), max_size=5).map("".join)


def rows(ontology, kind, **options):
    return [list(row) for row in table_of(ontology, kind, **options).rows]


def contents(ontology):
    events = [row[:-1] for row in rows(ontology, "events")]
    return rows(ontology, "people"), rows(ontology, "items"), events, rows(ontology, "profiles", top=0)


@pytest.mark.parametrize("as_format", FORMATS)
@settings(max_examples=2)
@given(st.dictionaries(ids, texts, min_size=1, max_size=8))
@example(
    {"=1+1": "=cmd|' /C calc'!A0", "'=x": "a\r\nb\tc", "-5": "-5", "007": "<r>a&b</r>", "@a": "_x000A_\x01"}
)
@example({"a;b": "", "c;d": ""})
def test_nasty_text_survives(make_ontology, exported, as_format, notes):
    first, fresh = make_ontology(), make_ontology()
    people = "\n".join(json.dumps({"person": ident, "=note": text}) for ident, text in notes.items())
    import_table(first, "people.jsonl", people.encode())
    add_items(first, [{"item": ident, "concept": "alba", "title": text} for ident, text in notes.items()])
    for ident in notes:
        events = [
            {"item": ident, "action": "like", "value": -0.1 - 0.2, "time": "2024-03-01 10:00:00.123456"},
            {"item": ident, "quality": 1.234, "time": "1969-12-31"},
            {"concept": "stout", "rating": 5, "time": "2024-03-01"},
            {"concept": "stout", "rating": 0, "low": -3, "high": 3, "time": "2024-03-01"},
            {"concept": "white", "action": "=x", "time": "2024-03-02", "id": ident},
        ]
        assert add_feedback(first, [{"person": ident, **event} for event in events])["accepted"] == 5
    before = contents(first)
    for kind in "people", "items", "events":
        content = exported(first, kind, as_format)
        for ontology in first, fresh:
            assert not import_table(ontology, f"{kind}.{as_format}", content).rejected
    assert contents(fresh) == contents(first) == before


@pytest.mark.parametrize("as_format", FORMATS)
def test_every_three_pieces_of_nasty_text_survive(make_ontology, exported, as_format):
    first, fresh = make_ontology(), make_ontology()
    titles = ["".join(pieces) for pieces in product([*PIECES[:10], "007", "\t", "\n", "\r"], repeat=3)]
    add_items(first, [{"item": f"i{number}", "title": title} for number, title in enumerate(titles)])
    import_table(fresh, f"items.{as_format}", exported(first, "items", as_format))
    assert list(fresh.items.order_by("pk").values_list("title", flat=True)) == list(map(str.strip, titles))


def test_returning_events_outlive_the_undoing_of_their_first_import(used, exported):
    add_feedback(used, [{"person": "000", "concept": "red"}] * 2)
    before, content = rows(used, "events"), exported(used, "events")
    earlier = list(used.batches.filter(kind="feedback"))
    assert import_table(used, "again.csv", content).counts == {"accepted": 0, "duplicates": 62, "rejected": 0}
    for batch in earlier:
        undo_import(batch)
    assert rows(used, "events") == before
    assert Event.objects.count() == 62


@pytest.mark.parametrize("as_format", FORMATS)
def test_guesses_never_come_back_as_feedback(used, make_ontology, exported, as_format):
    add_feedback(used, [{"person": "000", "concept": "red"}])
    used.batches.filter(name="").update(estimated=True)
    fresh, name = make_ontology(), f"events.{as_format}"
    usual = import_table(fresh, name, exported(used, "events", as_format))
    assert usual.counts == {"accepted": 60, "duplicates": 0, "rejected": 0}
    whole = import_table(fresh, name, exported(used, "events", as_format, guesses=True))
    assert whole.counts == {"accepted": 0, "duplicates": 60, "rejected": 1}
    assert "marked as estimated" in whole.report["rejections"][0]["reason"]
    posted = add_feedback(fresh, [{"person": "000", "concept": "red", "estimated": True}])
    assert "marked as estimated" in posted["rejected"][0]["error"]


def test_events_follow_a_merge_into_an_ontology_without_the_old_concept(
    used, make_ontology, exported, client_as
):
    admin, address = client_as("admin"), f"/api/v1/ontologies/{used.slug}/"
    merge = {"base_revision": 1, "operations": [{"op": "merge", "concept": "asti", "into": "alba"}]}
    assert admin.post(f"{address}changes/", merge, format="json").status_code == 200
    fresh = make_ontology(admin.get(f"{address}export/?as=csv").content)
    assert import_table(fresh, "events.csv", exported(used, "events")).accepted == 60
    assert rows(fresh, "profiles") == rows(used, "profiles")


def test_text_stays_text_and_numbers_stay_numbers(ontology, exported):
    import_table(ontology, "people.csv", b"person,age,code,sum\n007,42,007,=1+1\n-1,-0.5,8,+2\n")
    expected = [["007", 42, "007", "=1+1"], ["-1", -0.5, "8", "+2"]]
    workbook = exported(ontology, "people", "xlsx")
    book = CalamineWorkbook.from_filelike(io.BytesIO(workbook))
    assert book.get_sheet_by_name("Data", load_merged_cells=False).to_python()[1:] == expected
    assert ["revision", 1] in book.get_sheet_by_name("About", load_merged_cells=False).to_python()
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml")
    lines = exported(ontology, "people", "jsonl").splitlines()
    assert [list(json.loads(line).values()) for line in lines] == expected
    plain = list(csv.reader(io.StringIO(exported(ontology, "people").decode())))
    assert plain[1:] == [["007", "42", "007", "'=1+1"], ["-1", "-0.5", "8", "'+2"]]


def test_a_concept_called_label_keeps_its_distances(make_ontology, exported):
    ontology = make_ontology(b"id,parent,label\nconcept,,Top\nlabel,concept,Child\n")
    first = json.loads(exported(ontology, "distances", "jsonl").splitlines()[0])
    assert first == {"concept": "concept", "label": "Top", "concept (2)": 0, "label (2)": 1}
