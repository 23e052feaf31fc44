import csv
import io
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from propagation.engine import Hierarchy, Scope
from propagation.explore.outline import Attention, Frame, Outliner, trail_to


def by_concept(cells, key):
    return {cell["concept"]: cell[key] for cell in cells if not cell["folded"]}


def test_the_explanation_adds_up_to_the_value_shown(ask):
    views = itertools.product(
        [{"person": "ann"}, {"cohort": "everyone"}, {"person": "ann", "model": "decay"}],
        ["total", "sensed", "propagated"],
        ["none", "everyone", "saved"],
        ["none", "average", "strongest"],
        ["barbera", "wine"],
    )
    for who, part, compare, rollup, concept in views:
        picture = ask(
            "explore", **who, part=part, compare=compare, rollup=rollup, selected=concept, k=2, focus=""
        )
        why = picture["why"]
        assert sum(row["amount"] for row in why["sources"] + why["others"]) == pytest.approx(why["value"])
        assert by_concept(picture["cells"], "value")[concept] == why["value"]


def test_an_explanation_gives_path_and_distance(ask):
    (source,) = ask("explanation", person="007", concept="White wine")["sources"]
    assert source["path"] == ["Stout", "Beer", "Drink", "Wine", "White wine"]
    assert source["distance"] == pytest.approx(1 / 3 + 1 + 1 + 1 / 3)


def test_sources_beyond_the_limit_are_summed(ask, interests):
    why = ask("explanation", person="ann", concept="red", limit=1)
    assert why["others"][0]["text"] == "2 weaker sources"
    assert why["sources"][0]["amount"] + why["others"][0]["amount"] == pytest.approx(
        interests(person="ann")["red"]
    )


def test_the_difference_view_subtracts_the_saved_context(ask, interests):
    picture = ask("explore", person="ann", compare="saved", sigma=0)
    saved, tried = interests(person="ann"), interests(person="ann", sigma=0)
    assert by_concept(picture["cells"], "value") == pytest.approx({c: tried[c] - saved[c] for c in saved})
    assert picture["movers"]["losses"][0]["concept"] == "barbera"


@pytest.mark.parametrize("what_if", [{"sigma": 0}, {"direction": "none"}, {"max_p": 0.2}])
def test_movers_have_their_places_in_the_two_profiles_even_among_ties(ask, interests, what_if):
    movers = ask("explore", person="ann", compare="saved", **what_if)["movers"]
    before, after = list(interests(person="ann")), list(interests(person="ann", **what_if))
    moved = {
        c: (before.index(c) + 1, after.index(c) + 1) for c in before if before.index(c) != after.index(c)
    }
    assert moved
    assert {m["concept"]: (m["before"], m["after"]) for m in movers["gains"] + movers["losses"]} == moved


def test_cells_stay_in_place_while_a_slider_moves(ask):
    places = [
        [(c["parent"], c["size"]) for c in ask("explore", person="ann", rows=5, k=k)["cells"]]
        for k in (0, 30)
    ]
    assert places[0] == places[1]


def test_colour_is_scaled_per_level_and_feedback_is_marked(ask):
    cells = ask("explore", person="ann")["cells"]
    shared = ask("explore", person="ann", scale="shared")["cells"]
    assert by_concept(cells, "colour")["red"] > 1.5 * by_concept(shared, "colour")["red"] > 0
    assert by_concept(cells, "colour")["white"] < 0
    assert {concept for concept, direct in by_concept(cells, "direct").items() if direct} == {
        "barbera",
        "white",
        "asti",
    }


def test_the_crossing_distance_keeps_interest_on_its_side(ask, interests):
    crossing = ask("explore", person="007")["reach"]["crossing"]
    profile = interests(person="007", max_p=crossing)
    assert crossing == 2
    assert profile["drink"] > 0 == profile["wine"]


def test_the_numbers_download_with_every_concept_of_the_branch(ask, interests):
    rows = list(csv.DictReader(io.StringIO(ask("explore", person="ann", focus="barbera", **{"as": "csv"}))))
    profile = interests(person="ann")
    assert {row["concept"]: float(row["value"]) for row in rows} == {
        c: profile[c] for c in ("barbera", "alba", "asti")
    }


def test_paging_reaches_every_child(make_ontology, client_as):
    wide = make_ontology(b"id,parent\ntop,\n" + b"".join(b"c%d,top\n" % n for n in range(100)), "wide.csv")
    client, seen = client_as("curator", wide), []
    while len(seen) < 100:
        cells = client.get("/api/v1/ontologies/wide/explore/", {"skip": len(seen)}).json()["cells"][1:]
        seen += [cell["concept"] for cell in cells if not cell["folded"]]
        assert len(seen) + sum(cell["folded"] for cell in cells) == 100
    assert len(set(seen)) == 100


def test_liking_beagle_lights_up_the_hounds_and_not_dentist(make_ontology, client_as, sample_data):
    wordnet = make_ontology((sample_data / "ontologies/wordnet-nouns.tsv").read_bytes(), "wordnet.tsv")
    client = client_as("curator", wordnet)

    def colour(label):
        query = {"try": "like=beagle", "selected": label}
        picture = client.get("/api/v1/ontologies/wordnet/explore/", query).json()
        return by_concept(picture["cells"], "colour")[picture["why"]["concept"]]

    assert colour("basset") > 0.85
    assert colour("dentist") < 0.2


@given(
    st.lists(st.lists(st.integers(0, 10**6), max_size=2), min_size=1, max_size=150),
    st.sampled_from([2, 6, 150]),
    st.integers(5, 60),
    st.booleans(),
)
def test_an_outline_fills_each_parent_exactly_and_loses_no_child(picks, hubs, rows, slivers):
    links = [(child, pick % min(child, hubs)) for child, some in enumerate(picks) for pick in some if child]
    ids = [f"c{number}" for number in range(len(picks))]
    scope = Scope(Hierarchy(ids, np.array(links, int).reshape(-1, 2)))
    attention = Attention(scope, np.random.default_rng(len(links)).normal(size=len(ids)) ** 5)
    frame = Frame(trail_to(scope, [])[-1], rows, 3, slivers)
    cells = Outliner(scope, ids, attention, frame).outline()
    for position in {cell.parent for cell in cells[1:]}:
        below = [cell for cell in cells if cell.parent == position]
        assert min(cell.size for cell in below) > 0
        assert sum(cell.size for cell in below) == pytest.approx(cells[position].size)
        drawn = np.concatenate([cell.concepts for cell in below])
        assert sorted(drawn) == sorted(scope.children(cells[position].concepts[0]))


def test_a_slow_setting_samples_a_large_cohort_and_says_so(ask, monkeypatch):
    monkeypatch.setattr("propagation.explore.sampling.SWEPT_CONCEPTS", 0)
    monkeypatch.setattr("propagation.explore.sampling.SMALLEST_SAMPLE", 3)
    assert ask("explore", cohort="everyone")["sample"] is None
    assert ask("explore", person="ann", combine="reach")["sample"] is None
    assert ask("explore", cohort="everyone", combine="reach")["sample"] == 3
    assert ask("explore", person="ann", compare="everyone", combine="reach")["sample"] == 3


def test_a_quick_answer_samples_many_events_and_the_full_one_keeps_its_layout(ask, monkeypatch):
    assert not ask("explore", cohort="everyone", quick=1)["is_provisional"]
    monkeypatch.setattr("propagation.explore.sampling.QUICK_EVENTS", 1)
    monkeypatch.setattr("propagation.profiles.sampling.SMALLEST_SAMPLE", 2)
    quick, full = ask("explore", cohort="everyone", quick=1), ask("explore", cohort="everyone")
    assert (quick["sample"], quick["is_provisional"]) == (2, True)
    assert (full["sample"], full["is_provisional"]) == (None, False)
    assert [cell["concept"] for cell in quick["cells"]] == [cell["concept"] for cell in full["cells"]]
    exact = ask("profile", cohort="everyone")["interests"][0]
    assert full["top"][0]["value"] == exact["interest"] != quick["top"][0]["value"]
