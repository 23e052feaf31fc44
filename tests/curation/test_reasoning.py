import pytest

from ontology_admin.curation import reasoning
from ontology_admin.curation.reasoning import inferences_are_stale
from tests.formats.test_reasoner import needs_java

pytestmark = needs_java

T = "http://example.org/"
TEA = """@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:from a owl:ObjectProperty . :Japan a owl:Class . :Tea a owl:Class .
:Green a owl:Class ; rdfs:subClassOf :Tea ; owl:disjointWith :Black .
:Black a owl:Class ; rdfs:subClassOf :Tea .
:Grey a owl:Class ; rdfs:subClassOf :Green, :Black .
_:japanese a owl:Restriction ; owl:onProperty :from ; owl:someValuesFrom :Japan .
:Sencha a owl:Class ; rdfs:subClassOf :Green, _:japanese .
:Japanese a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf (:Tea _:japanese) ] .
:Nihoncha a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf (:Tea _:japanese) ] .
"""


@pytest.fixture
def tea(bench_for):
    return bench_for(TEA)


def run(bench, state="done", **limits):
    return bench.finish(bench.post("reasoner/", limits, 202), state)


def is_stale(bench):
    bench.ontology.refresh_from_db()
    assert bench.get("reasoner/")["stale"] == inferences_are_stale(bench.ontology)
    return inferences_are_stale(bench.ontology)


def test_inferences_feed_profiles_go_stale_and_are_replaced(tea):
    tea.load("person,concept\nann,Sencha\n")
    stated, before = tea.export("ntriples"), tea.profile("ann")
    assert run(tea)["revision"] == 2
    status, profile = tea.get("reasoner/"), tea.profile("ann")
    assert [(link["label"], link["parent"]["label"]) for link in status["links"]] == [("Sencha", "Japanese")]
    assert [one["label"] for one in status["unsatisfiable"]] == ["Grey"]
    assert profile[T + "Nihoncha"] == profile[T + "Japanese"] > before[T + "Japanese"]
    assert tea.export("ntriples") == stated
    assert tea.get("quality/")["counts"]["cycles"] == 0

    tea.do("rename", "Black", label="Dark")
    assert not is_stale(tea)
    moved = tea.do("move", "Sencha", to="Japan", **{"from": "Green"})
    assert is_stale(tea)
    tea.do("revert", revision=moved["revision"])
    assert not is_stale(tea)

    tea.do("unlink", "Sencha", parent="Green")
    run(tea)
    assert tea.parents(T + "Sencha") == set() and not is_stale(tea)
    tea.client.delete(tea.address + "reasoner/")
    assert tea.parents(T + "Nihoncha") == {T + "Tea"}
    assert tea.get("reasoner/")["revision"] is None


def test_an_inconsistent_ontology_is_explained_and_left_alone(bench_for):
    bench = bench_for(TEA + ":cup a :Green, :Black .")
    assert run(bench)["inconsistent"] and bench.revision == 1
    assert b"contradict each other" in bench.client.get(f"/o/{bench.ontology.slug}/reasoner/").content


def test_an_equivalence_may_not_break_a_context(tea):
    tea.add_context("Shop", {"Japanese": 0, "Nihoncha": 2})
    assert "“Shop”" in run(tea, "failed")
    assert tea.revision == 1


def test_a_result_for_an_older_hierarchy_is_not_stored(tea, monkeypatch):
    reason = reasoning.reason

    def while_somebody_edits(*arguments, **limits):
        tea.do("remove", "Sencha")
        return reason(*arguments, **limits)

    monkeypatch.setattr(reasoning, "reason", while_somebody_edits)
    assert "Run it again" in run(tea, "failed")


def test_one_run_at_a_time_and_only_where_there_is_logic(tea, bench):
    assert "no OWL axioms" in bench.post("reasoner/", {}, 400)["detail"]
    started = tea.post("reasoner/", {}, 202)
    tea.post("reasoner/", {}, 409)
    tea.client.delete(f"/api/v1/jobs/{started['job']}/")
    tea.finish(started, "cancelled")
    assert tea.revision == 1
