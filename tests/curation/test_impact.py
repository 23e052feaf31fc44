import pytest

from propagation.impact import previewing

PEOPLE = "person,team\n" + "".join(f"p{n},{'red' if n < 6 else 'small'}\n" for n in range(8))
EVENTS = "person,concept\n" + "".join(f"p{n},alba\n" for n in range(6)) + "p6,stout\n"
MOVE = {"op": "move", "concept": "alba", "from": "barbera", "to": "beer"}
EVERYONE = [f"p{n}" for n in range(8)]


@pytest.fixture(autouse=True)
def people(bench):
    bench.load(PEOPLE)
    bench.load(EVENTS)


def impact_of(bench, *operations):
    return bench.edit(*operations, dry_run=True)["impact"]


def top_five(profile):
    return set([concept for concept, interest in profile.items() if interest > 0][:5])


@pytest.mark.parametrize("operation", [MOVE, {"op": "remove", "concept": "barbera"}])
def test_the_preview_is_what_then_happens(bench, operation):
    impact = impact_of(bench, operation)
    before = {person: bench.profile(person) for person in EVERYONE}
    assert bench.revision == 1
    bench.edit(operation)
    after = {person: bench.profile(person) for person in EVERYONE}

    assert impact["changed"] == sum(top_five(before[p]) != top_five(after[p]) for p in EVERYONE) > 0
    heatmap = impact["heatmap"]
    for side, profiles in [("before", before), ("after", after)]:
        for mover in impact["gains"] + impact["losses"]:
            assert mover[side] == pytest.approx(
                sum(one.get(mover["concept"], 0) for one in profiles.values()) / 8
            )
        for person, row in zip(heatmap["rows"][1:], heatmap[side][1:], strict=True):
            assert row == pytest.approx(
                [profiles[person].get(one["concept"], 0) for one in heatmap["columns"]]
            )
    assert "p0" in heatmap["rows"] and "p7" not in heatmap["rows"]


def test_a_successor_that_takes_the_place_is_no_change(bench):
    add = {"op": "add", "concept": "alba2", "label": "Alba", "parent": "barbera"}
    impact = impact_of(bench, add, {"op": "merge", "concept": "alba", "into": "alba2"})
    assert (impact["changed"], impact["first_changed"], impact["losses"]) == (0, 0, [])


def test_a_rename_has_no_impact(bench):
    impact = impact_of(bench, {"op": "rename", "concept": "alba", "label": "Alba"})
    assert (impact["people"], impact["changed"], impact["heatmap"]) == (8, 0, None)


def test_curators_see_only_cohorts_that_are_large_enough(bench_for, ontology):
    impact = impact_of(bench_for(ontology=ontology, role="curator"), MOVE)
    assert impact["heatmap"]["rows"] == ["Everyone", "team: red"]
    assert "p0" not in str(impact)


def test_the_mean_of_a_handful_is_withheld_from_curators(bench_for):
    admin = bench_for("id,parent\na,\nb,a\nc,a\n")
    admin.load("person,concept\nann,b\n")
    impact = impact_of(bench_for(ontology=admin.ontology, role="curator"), {"op": "remove", "concept": "b"})
    assert impact["withheld"] and not impact.keys() & {"gains", "losses", "heatmap"}


@pytest.mark.parametrize("role", ["admin", "curator"])
def test_a_job_gives_the_same_for_many_people(bench_for, ontology, monkeypatch, role):
    bench = bench_for(ontology=ontology, role=role)
    inline = impact_of(bench, MOVE)
    monkeypatch.setattr(previewing, "INLINE_PEOPLE", 3)
    assert bench.finish(impact_of(bench, MOVE)) == inline


def test_a_sample_gives_an_estimate_before_the_job_has_started(bench, bench_for, monkeypatch):
    bench.load("person,concept\n" + "".join(f"q{n},{'alba' if n < 200 else 'white'}\n" for n in range(400)))
    monkeypatch.setattr(previewing, "INLINE_PEOPLE", 200)
    started = impact_of(bench, MOVE)
    estimate, exact = started["estimate"], bench.finish(started)
    assert (estimate["checked"], exact["checked"]) == (100, 408)
    assert estimate["changed"] / 100 == pytest.approx(exact["changed"] / 408, abs=0.12)
    assert estimate["gains"][0]["concept"] == exact["gains"][0]["concept"]
    heatmap = estimate["heatmap"]
    profile = bench.profile(heatmap["rows"][1])
    assert heatmap["before"][1] == pytest.approx([profile[one["concept"]] for one in heatmap["columns"]])
    curator = bench_for(ontology=bench.ontology, role="curator")
    assert impact_of(curator, MOVE)["estimate"]["heatmap"]["rows"] == ["Everyone"]


def test_each_context_has_its_own_impact(bench):
    bench.add_context("Pub", {"beer": 0})
    operations = [{"op": "move", "concept": "alba", "to": "white"}]
    assert bench.post("impact/", {"operations": operations})["changed"] > 0
    assert bench.post("impact/", {"operations": operations, "context": "Pub"})["changed"] == 0


def test_only_those_who_may_edit_get_a_preview(bench_for, ontology):
    bench_for(ontology=ontology, role="researcher").post("impact/", {"operations": [MOVE]}, 403)


def test_usage_counts_each_event_once_and_follows_merges(bench):
    bench.load("item,concept\nbottle,alba\nbottle,asti\n")
    bench.load("person,item\np7,bottle\n")
    bench.add_context("Cellar", {"barbera": 0})
    usage = bench.get("usage/", concept="barbera")
    assert usage["own"] == {"events": 0, "people": 0, "items": 0}
    assert usage["branch"] == {"events": 7, "people": 7, "items": 1}
    assert [(one["name"], one["surface"]) for one in usage["contexts"]] == [
        ("default", False),
        ("Cellar", True),
    ]
    bench.do("merge", "alba", into="stout")
    assert bench.get("usage/", concept="alba")["own"] == {"events": 8, "people": 8, "items": 1}
    assert b"Whole branch" in bench.client.get("/o/wine/usage/?concept=beer").content


def test_the_calibrated_model_has_a_preview_for_new_and_removed_concepts(bench):
    bench.post("contexts/", {"name": "Crowd", "parameters": {"model": "calibrated"}}, 201)
    before = bench.profile("p0", context="Crowd")
    operations = [{"op": "add", "label": "Cider", "parent": "drink"}, {"op": "remove", "concept": "alba"}]
    impact = bench.post("impact/", {"operations": operations, "context": "Crowd"})
    assert impact["losses"][0]["concept"] == "alba" and impact["first_changed"] >= 6
    assert bench.profile("p0", context="Crowd") == before
