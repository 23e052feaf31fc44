import csv
import io
from itertools import groupby

import numpy as np
import pytest
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from core.models import Grant
from ontology_admin.creating import create_ontology
from ontology_admin.models import Ontology
from propagation.people import measures
from propagation.people.ordering import similar_adjacent
from propagation.profiles.groups import Group, person_named
from propagation.profiles.queries import saved_setup


def names(heatmap):
    return [row["people"][0] for row in heatmap["rows"]]


def columns(heatmap):
    return [concept["concept"] for concept in heatmap["concepts"]]


@given(arrays(float, st.tuples(st.integers(0, 70), st.integers(0, 4)), elements=st.floats(-1, 1)))
def test_every_row_is_placed_once(rows):
    assert sorted(similar_adjacent(rows)) == list(range(len(rows)))


@pytest.mark.parametrize("size", [60, 20_000])
def test_planted_groups_end_up_in_one_piece(size):
    random = np.random.default_rng(1)
    group = random.integers(5, size=size)
    rows = np.eye(5)[group] + random.normal(0, 0.08, (size, 5))
    assert len(list(groupby(group[similar_adjacent(rows)]))) == 5


def test_the_default_shows_taste_however_busy_a_person_is(drinkers, ask):
    heatmap = ask("heatmap")
    likes_stout = np.array([int(name[1:]) % 2 == 1 for name in names(heatmap)])
    assert len(list(groupby(likes_stout))) == 2
    stout = np.array(heatmap["values"])[:, columns(heatmap).index("stout")]
    assert stout == pytest.approx(np.where(likes_stout, 1, -1))


def test_a_cohort_is_compared_with_everyone_and_not_with_itself(drinkers, ask, researcher):
    researcher.post("/api/v1/ontologies/wine/cohorts/", {"name": "stout", "people": ["p1", "p3"]})
    heatmap = ask("heatmap", cohort="stout")
    assert [row[columns(heatmap).index("stout")] for row in heatmap["values"]] == pytest.approx([1, 1])


@pytest.mark.parametrize("sweep_cost", [0, 1e9], ids=["by sweeps", "by table"])
def test_the_numbers_are_those_of_each_persons_profile(
    make_ontology, load, researcher, ask, monkeypatch, sweep_cost
):
    monkeypatch.setattr(measures, "SWEEP_COST", sweep_cost)
    links = [f"b{n},top\nleaf{n},b{n}\nshared,b{n}\n" for n in range(9)]
    bush = make_ontology(f"id,parent\ntop,\n{''.join(links)}".encode(), "bush.csv")
    Grant.objects.create(user=researcher.user, ontology=bush, role="researcher")
    load("person,concept,action", "a,leaf1,like", "a,b2,dislike", "b,shared,like", "b,leaf4,view", into=bush)
    setup = saved_setup(bush, {})
    branch, alone = (ask("heatmap", "bush", measure=measure) for measure in ("branch", "interest"))
    for heatmap, below in ((branch, True), (alone, False)):
        for name, row in zip(names(heatmap), heatmap["values"], strict=True):
            interest = Group(setup, person_named(bush, name)).profile.interest
            parts = [[c, f"leaf{c[1]}", "shared"] if below else [c] for c in columns(heatmap)]
            assert row == pytest.approx(
                [np.mean([interest[setup.snapshot.index[c]] for c in p]) for p in parts]
            )
    assert (len(branch["rows"]), len(branch["concepts"])) == (2, 9)


def test_bands_are_means_of_neighbours_and_the_csv_has_everyone(drinkers, ask):
    whole, banded = ask("heatmap", measure="branch"), ask("heatmap", measure="branch", rows=3, first=3)
    assert [(row["first"], row["size"]) for row in banded["rows"]] == [(3, 4), (7, 4), (11, 2)]
    assert banded["values"][2] == pytest.approx(np.mean(whole["values"][10:], axis=0))
    _, *rows = csv.reader(io.StringIO(ask("heatmap", measure="branch", rows=3, **{"as": "csv"})))
    assert [row[0] for row in rows] == names(whole)
    assert np.array([row[1:] for row in rows], float) == pytest.approx(np.array(whole["values"]))


def test_too_many_people_are_sampled_and_the_answer_says_so(drinkers, ask, monkeypatch):
    monkeypatch.setattr(measures, "affordable_people", lambda evidence: 5)
    heatmap = ask("heatmap")
    assert (len(heatmap["rows"]), heatmap["ordered"], heatmap["with_feedback"]) == (5, 5, 12)


def test_people_without_feedback_by_the_date_are_left_out_and_counted(drinkers, ask):
    early, before = ask("heatmap", at="2024-01-03"), ask("heatmap", at="2020-01-01")
    assert (set(names(early)), early["cohort_size"]) == ({"p0", "p1", "p2"}, 12)
    assert before["rows"] == before["values"] == []


def test_drilling_down_leaves_a_trail(drinkers, ask):
    heatmap = ask("heatmap", concept="Barbera")
    assert [step["concept"] for step in heatmap["trail"]] == ["drink", "wine", "red", "barbera"]
    assert columns(heatmap) == ["alba", "asti"]
    assert set(names(heatmap)) == {f"p{n}" for n in range(0, 12, 2)}
    assert len(ask("heatmap", concept="Barbera", measure="branch")["rows"]) == 12


def test_a_very_wide_branch_is_paged_with_feedback_first(make_ontology, load, researcher, ask):
    wide = make_ontology(
        ("id,parent\ntop,\n" + "".join(f"c{n},top\n" for n in range(40_000))).encode(), "wide.csv"
    )
    Grant.objects.create(user=researcher.user, ontology=wide, role="researcher")
    load("person,concept", "a,c39999", "b,c39999", "b,c777", into=wide)
    heatmap = ask("heatmap", "wide")
    assert (columns(heatmap)[:2], len(columns(heatmap)), heatmap["concept_count"]) == (
        ["c39999", "c777"],
        40,
        40_000,
    )
    assert len(columns(ask("heatmap", "wide", offset=39_990))) == 10
    assert columns(ask("heatmap", "wide", concept="c31234"))[0] == "c31234"
    distances = ask("distances", "wide", concept="c31234")
    assert (len(distances["distances"]), distances["concept_count"]) == (60, 40_001)
    assert "c31234" in columns(distances)


@pytest.mark.parametrize(
    "query",
    ["measure=x", "cohort=x", "context=x", "concept=x", "at=x", "first=99", "offset=99", "rows=0", "as=x"],
)
def test_a_bad_query_gets_a_message(drinkers, researcher, query):
    response = researcher.get(f"/api/v1/ontologies/wine/heatmap/?{query}")
    assert (response.status_code, bool(response.json()["detail"])) == (400, True)


def test_faint_echoes_stay_pale_in_rarely_touched_and_untouched_branches():
    branch = np.random.default_rng(0).normal(0.1, 0.01, (500, 2))
    touched = np.zeros((500, 2), bool)
    branch[0, 0], touched[0, 0] = 0.6, True
    everyone = measures.Interests(branch, branch, np.ones(500), touched)
    values = measures.compared(everyone, everyone)
    assert values[0, 0] == pytest.approx(1)
    assert np.abs(values[1:]).max() < 0.1


@pytest.mark.parametrize("content", [None, b"id,parent\nonly,\n", b"id,parent\nonly,\nother,\n"])
def test_the_barest_hierarchies_have_figures(client_as, load, run_jobs, content):
    files = [ContentFile(content, "bare.csv")] if content else []
    create_ontology("bare", files, queue=False)
    run_jobs()
    bare = Ontology.objects.get(slug="bare")
    if content:
        load("person,concept", "a,only", into=bare)
    client, size = client_as("researcher", bare), content.count(b",\n") if content else 0
    heatmap, distances = (
        client.get(f"/api/v1/ontologies/bare/{x}/").json() for x in ("heatmap", "distances")
    )
    assert (len(heatmap["rows"]), len(distances["distances"])) == (size == 2, size)
    assert client.get("/o/bare/people/").status_code == 200
