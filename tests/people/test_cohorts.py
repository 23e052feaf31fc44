import pytest

from propagation.imports.jobs import undo_import
from propagation.profiles.roster import cohort_named, roster_of

COHORTS = "/api/v1/ontologies/wine/cohorts/"


def members(ontology, name):
    return {roster_of(ontology).ids[number] for number in cohort_named(ontology, name).people}


def sizes(client):
    return {cohort["name"]: cohort["size"] for cohort in client.get(COHORTS).json()["cohorts"]}


def test_search_puts_the_exact_id_first_then_beginnings_then_attributes(load, ask):
    load("person,friend", "zed,Ann", "joanna,", "anna,", "ANN,", "ann,", "bob,")
    found = ask("people", q="ann")
    assert [row["person"] for row in found["people"]] == ["ann", "ANN", "anna", "joanna", "zed"]
    page = ask("people", q="ann", limit=1, offset=4)
    assert page == {"count": 5, "people": [{"person": "zed", "attributes": {"friend": "Ann"}}]}


def test_search_ignores_accents(drinkers, ask):
    assert ask("people", q="zurich")["count"] == 2


def test_activity_counts_each_event_once(load, ask):
    for extra in ("b,red,like,2024-01-01", "a,red,like,2024-01-02"):
        load("person,concept,action,time", "a,alba,like,2024-01-01", extra)
    assert [(row["person"], row["events"]) for row in ask("people", activity=1)["people"]] == [
        ("a", 2),
        ("b", 1),
    ]


def test_small_cohorts_are_hidden_from_curators(drinkers, researcher, client_as):
    researcher.post(COHORTS, {"name": "pair", "people": ["p0", "p1", "p1"]})
    assert sizes(researcher) == {"everyone": 12, "pair": 2, "town=Alba": 10, "town=Zürich": 2}
    assert sizes(client_as("curator")) == {"everyone": 12, "town=Alba": 10}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"name": " Everyone", "people": ["p0"]}, "everyone"),
        ({"name": "a=b", "people": ["p0"]}, "="),
        ({"name": " ", "people": ["p0"]}, "blank"),
        ({"name": "x", "people": []}, "at least one"),
        ({"name": "x", "people": ["p0", "ghost"]}, "“ghost”"),
        ({"name": "x"}, "either"),
    ],
)
def test_a_bad_cohort_is_refused_and_leaves_nothing(drinkers, researcher, ontology, body, cause):
    response = researcher.post(COHORTS, body)
    assert (response.status_code, cause in response.json()["detail"]) == (400, True)
    assert not ontology.cohorts.exists()


def test_a_name_is_not_overwritten_and_deleting_keeps_the_people(drinkers, researcher, ontology):
    assert researcher.post(COHORTS, {"name": "a/b", "people": ["p0"]}).status_code == 201
    assert researcher.post(COHORTS, {"name": "a/b", "people": ["p1"]}).status_code == 409
    assert members(ontology, "a/b") == {"p0"}
    assert [researcher.delete(f"{COHORTS}?name=a%2Fb").status_code for _ in "12"] == [204, 404]
    assert ontology.people.count() == 12


def test_a_selection_saves_the_rows_that_were_shown(drinkers, researcher, ask, ontology, load):
    heatmap = ask("heatmap")
    selection = {"first": 2, "last": 5, "ordering": heatmap["ordering"]}
    assert researcher.post(COHORTS, {"name": "four", "selection": selection}).json()["size"] == 4
    assert members(ontology, "four") == {row["people"][0] for row in heatmap["rows"][1:5]}
    load("person,concept", "newcomer,white")
    assert researcher.post(COHORTS, {"name": "stale", "selection": selection}).status_code == 409


def test_a_cohort_shrinks_when_its_people_are_undone(drinkers, load, researcher):
    batch = load("person,concept", "guest,white")
    researcher.post(COHORTS, {"name": "two", "people": ["guest", "p0"]})
    undo_import(batch)
    assert sizes(researcher)["two"] == 1
