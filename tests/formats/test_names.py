import pytest

from core.errors import InputError
from ontology_admin.formats import ConceptRecord
from ontology_admin.formats.labels import display_label, local_name, pick_text
from ontology_admin.formats.names import NameIndex

RECORDS = [
    ConceptRecord("http://example.org/a#Tea", labels={"en": "Hot drink", "fr": "Thé"}),
    ConceptRecord("T:1", iri="http://example.org/T_1", labels={"": "Tea"}, alt_ids=["T:0"]),
    ConceptRecord("T:2", labels={"": "Hot Drink"}, deprecated=True),
    ConceptRecord("T:3", labels={"": "Other"}),
    ConceptRecord("T:4", labels={"": "Other"}),
    ConceptRecord("T:5", labels={"": "Gone"}, deprecated=True),
]


def test_each_step_of_the_label_rule():
    texts = {"pt-br": "chosen", "pt": "base", "de": "default", "": "untagged", "fi": "any"}
    for tag, text in list(texts.items()):
        assert pick_text(texts, "pt-BR", "de") == text
        del texts[tag]
    assert display_label(ConceptRecord("http://example.org/a#Tea"), "pt-BR", "de") == "Tea"


def test_only_iris_have_a_shorter_local_name():
    ids = ["http://example.org/a/b/", "urn:isbn:12", "HP:1", "AC/DC"]
    assert list(map(local_name, ids)) == ["b", "12", "HP:1", "AC/DC"]


@pytest.mark.parametrize(
    ("name", "position"),
    [
        ("Tea", 0),
        ("http://example.org/T_1", 1),
        ("T_1", 1),
        ("T:0", 1),
        (" t:1 ", 1),
        ("THÉ", 0),
        ("Hot Drink", 0),
        ("T:2", 2),
        ("gone", 5),
    ],
)
def test_names_resolve(name, position):
    assert NameIndex.from_records(RECORDS).resolve(name) == position


@pytest.mark.parametrize(
    ("name", "message"), [("other", r"T:3 \(Other\), T:4 \(Other\)"), ("mate", "No concept")]
)
def test_ambiguous_and_unknown_names_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        NameIndex.from_records(RECORDS).resolve(name)


def test_an_exact_id_loads_no_names():
    assert NameIndex({"a": 7}, lambda _: pytest.fail("names were loaded")).resolve("a") == 7
