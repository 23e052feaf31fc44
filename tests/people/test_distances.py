import pytest


def ids(answer):
    return [concept["concept"] for concept in answer["concepts"]]


def test_concepts_follow_the_hierarchy_and_c_sets_the_lengths(ask):
    answer = ask("distances", concept="wine", c=2)
    assert ids(answer) == ["wine", "red", "barbera", "alba", "asti", "nebbiolo", "white"]
    assert answer["distances"][3] == pytest.approx([0.875, 0.375, 0.125, 0, 0.25, 0.625, 1.375])
    assert ask("distances", concept="wine", c=1)["distances"][3] == [3, 2, 1, 0, 2, 3, 4]


def test_a_large_branch_keeps_its_upper_levels(ask):
    answer = ask("distances", limit=4)
    assert (ids(answer), answer["concept_count"]) == (["drink", "wine", "red", "beer"], 10)


def test_separate_surfaces_have_no_distance(ontology, ask):
    ontology.contexts.update(surface={"beer": 0, "barbera": 0})
    answer = ask("distances")
    assert answer["trail"] == [{"concept": "", "label": "All concepts"}]
    assert answer["distances"][0] == [0, 1, None, None, None]
    assert ask("distances", **{"as": "csv"}).splitlines()[1] == "Beer (beer),0,1,,,"


@pytest.mark.parametrize("query", ["c=0.5", "c=nan", "limit=301", "concept=wine"])
def test_a_bad_query_is_refused(ontology, researcher, query):
    ontology.contexts.update(surface={"beer": 0})
    assert researcher.get(f"/api/v1/ontologies/wine/distances/?{query}").status_code == 400
