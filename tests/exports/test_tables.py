import csv
import io
from collections import Counter

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.tables import read_table
from obum_site.exports.pseudonyms import without_rare_values
from obum_site.exports.tables import KINDS, computed, feedback, table_of
from ontology_admin.models import Ontology
from propagation.imports.direct import add_feedback
from propagation.models import Declaration
from recommender.community.exporting import SYNTAXES, WI
from tests.every_feature import InProcess, use_every_feature


def rows(ontology, kind, **options):
    return [list(row) for row in table_of(ontology, kind, **options).rows]


def test_profiles_are_those_that_the_api_gives(used, client_as):
    admin, at = client_as("admin"), "2024-01-15"
    Declaration.objects.create(person=used.people.get(ident="003"), concept=3, level=1, start=0, end=2e9)

    def asked(**query):
        answer = admin.get(f"/api/v1/ontologies/{used.slug}/profile/", {"at": at, "top": 4, **query}).json()
        return [
            [each["concept"], each["label"], pytest.approx(each["interest"])] for each in answer["interests"]
        ]

    options = {"cohort": "region=north", "at": at, "top": 4}
    everyone = rows(used, "profiles", **options)
    assert [row[0] for row in everyone[::4]] == ["000", "001", "002", "003", "004", "005"]
    assert [row[2:] for row in everyone[12:16]] == asked(person="003")
    assert rows(used, "profiles", person=used.people.get(ident="003"), at=at, top=4) == everyone[12:16]
    assert [row[1:] for row in rows(used, "mean_profile", **options)] == asked(cohort="region=north")
    assert len(rows(used, "profiles", top=0)) == 12 * 10


def test_distances_are_those_of_the_page(used, client_as, monkeypatch):
    monkeypatch.setattr(computed, "BLOCK_CELLS", 14)
    page = client_as("admin").get(f"/api/v1/ontologies/{used.slug}/distances/?concept=wine&as=csv")
    shown = [list(map(float, row[1:])) for row in list(csv.reader(io.StringIO(page.text)))[1:]]
    assert [row[2:] for row in rows(used, "distances", branch="Wine")] == shown
    assert len(shown) == 7
    monkeypatch.setattr(computed, "MATRIX_CONCEPTS", 7)
    with pytest.raises(InputError, match="smaller branch"):
        table_of(used, "distances")


@pytest.mark.parametrize("page", [2, 5, 11])
def test_the_size_of_a_page_changes_no_row(used, monkeypatch, page):
    add_feedback(used, [{"person": "000", "concept": "red"}] * 3)
    whole = rows(used, "events")
    monkeypatch.setattr(feedback, "PAGE_EVENTS", page)
    assert rows(used, "events") == whole
    assert len(whole) == 63


@pytest.mark.parametrize("kind", ["events", "profiles"])
def test_events_that_arrive_meanwhile_stay_out(used, monkeypatch, kind):
    monkeypatch.setattr(feedback, "PAGE_EVENTS", 5)
    before = rows(used, kind)
    late = [{"person": person, "concept": "beer", "time": "2024-01-02"} for person in ("011", "new")]
    assert rows(used, kind, progress=lambda _: add_feedback(used, late)) == before
    assert rows(used, kind) != before


@pytest.mark.parametrize("kind", ["events", "people", "profiles"])
def test_two_exports_share_neither_pseudonyms_nor_order(used, kind):
    first, second = (rows(used, kind, pseudonyms=True) for _ in range(2))
    names = [[row[0] for row in table] for table in (first, second)]
    assert len(set(names[0])) == len(set(names[1])) == 12
    assert set(names[0]).isdisjoint([*names[1], *used.people.values_list("ident", flat=True)])
    assert names == [sorted(names[0]), sorted(names[1])]
    assert Counter(tuple(row[1:]) for row in first) == Counter(tuple(row[1:]) for row in second)


def test_pseudonyms_drop_event_ids_and_telling_attributes(used):
    plain, hidden = (table_of(used, "events", attributes=True, pseudonyms=on).header for on in (False, True))
    assert set(plain) - set(hidden) == {
        "id",
        "attribute: name",
        "attribute: region",
    }  # 3 of an age in a region
    assert "attribute: age" in hidden
    with pytest.raises(InputError, match="fewer than 5"):
        table_of(used, "events", cohort="name=Name 3", pseudonyms=True)


@given(st.lists(st.tuples(*[st.sampled_from(["", "a", "a", "b"])] * 3), max_size=60))
def test_what_is_shown_of_a_person_is_true_of_five(people):
    columns = {name: [person[at] for person in people] for at, name in enumerate("xyz")}
    kept = without_rare_values(columns)
    for number in range(len(people)):
        shown = {name: values[number] for name, values in kept.items() if values[number]}
        alike = sum(
            all(columns[name][n] == value for name, value in shown.items()) for n in range(len(people))
        )
        assert all(columns[name][number] == value for name, value in shown.items())
        assert not shown or alike >= 5


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_rdf_holds_every_interest(used, exported, syntax):
    content = exported(used, "profiles", syntax, top=3, pseudonyms=True)
    graph = rdflib.Graph().parse(data=content, format=SYNTAXES[syntax][1])
    felt = [row for row in rows(used, "profiles", top=3) if abs(row[-1]) > 1e-12]
    assert len(set(graph.objects(None, rdflib.URIRef(WI + "preference")))) == len(felt) > 12
    assert b"person/0" not in content


def test_every_kind_has_rows_on_a_fully_used_site(db, exported):
    made = use_every_feature(InProcess())
    ontology = Ontology.objects.get(slug=made.slug)
    studies = {
        "questionnaire": ontology.questionnaires.filter(respondents__isnull=False)[0].pk,
        "run": ontology.runs.filter(kind="sweep")[0].pk,
        "trial": ontology.trials.first().pk,
    }
    idents = set(ontology.people.values_list("ident", flat=True))
    for name, kind in KINDS.items():
        options = {option: pk for option, pk in studies.items() if option in kind.options}
        expected = rows(ontology, name, **options) if name != "recommendations" else None
        for as_format in "csv", "jsonl":
            table = read_table(name, exported(ontology, name, as_format, **options), ["person", "contender"])
            expected = expected or rows(ontology, name)
            assert len(table) == len(expected) > 0, (name, as_format)
        assert exported(ontology, name, "xlsx", **options).startswith(b"PK")
        if kind.is_personal:
            hidden = rows(ontology, name, pseudonyms=True, **options)
            assert len(hidden) == len(expected)
            assert idents.isdisjoint(cell for row in hidden for cell in row)
            person = ontology.people.get(ident=next(row[0] for row in expected if row[0] in idents))
            own = [row for row in expected if row[0] == person.ident]
            assert rows(ontology, name, person=person, **options) == own, name
