import pytest

from propagation.engine import DEFAULT_WEIGHTS
from propagation.models import Context


@pytest.fixture
def default(ontology, api):
    return f"{api}contexts/{ontology.contexts.get().pk}/"


def test_a_new_context_resolves_names_and_keeps_only_its_own_weights(admin, api):
    fields = {"surface": {"red WINE": 2}, "parameters": {"k": "2"}, "weights": {"Sniff": 0.3, "like": 1}}
    made = admin.post(f"{api}contexts/", {"name": " wine  fair", **fields})
    assert made.status_code == 201
    context = admin.get(f"{api}contexts/{made.data['id']}/").json()
    assert (context["name"], context["surface"], context["parameters"]["k"]) == ("wine fair", {"red": 2}, 2)
    assert context["weights"] == DEFAULT_WEIGHTS | {"sniff": 0.3}
    assert Context.objects.get(name="wine fair").weights == {"sniff": 0.3}
    assert [one["name"] for one in admin.get(f"{api}contexts/").json()] == ["default", "wine fair"]


def test_a_patch_leaves_alone_what_it_does_not_name(admin, default):
    admin.patch(default, {"surface": {"wine": 1}, "parameters": {"k": 3, "c": 2}, "weights": {"buy": 5}})
    after = admin.patch(default, {"parameters": {"c": None}}).json()
    assert (after["surface"], after["weights"]["buy"]) == ({"wine": 1}, 5)
    assert (after["parameters"]["k"], after["parameters"]["c"]) == (3, None)
    assert admin.patch(default, {"weights": {}}).json()["weights"] == DEFAULT_WEIGHTS


def test_what_was_read_can_be_sent_back(admin, default):
    before = admin.get(default).json()
    assert admin.patch(default, before).json() | {"updated": None} == before | {"updated": None}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"surface": {"cider": 0}}, "No concept has the id or label “cider”"),
        ({"surface": {"wine": 11}}, "from -10 to 10"),
        ({"surface": {"wine": 0.5}}, "integer"),
        ({"surface": {"red": 0, "Red wine": 1}}, "two different specificities"),
        ({"surface": ["wine"]}, "surface"),
        ({"parameters": {"k": -1}}, "k must be a number"),
        ({"parameters": {"k": [1]}}, "k must be a number"),
        ({"parameters": {"maxp": 1}}, "no parameter “maxp”"),
        ({"weights": {"buy": "nan"}}, "The weight of “buy”"),
        ({"weights": {"b\0y": 1}}, "plain text"),
        ({"name": "other"}, "cannot be renamed"),
        ({"name": " "}, "blank"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(admin, default, fields, cause):
    before = admin.get(default).json()
    answer = admin.patch(default, {"description": "changed", **fields})
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]
    assert admin.get(default).json() == before


def test_names_are_unique_and_the_default_stays(admin, api, default):
    assert "already" in admin.post(f"{api}contexts/", {"name": "default"}).json()["detail"]
    assert admin.delete(default).status_code == 400
    other = admin.post(f"{api}contexts/", {"name": "other"}).data["id"]
    assert admin.delete(f"{api}contexts/{other}/").status_code == 204
    assert Context.objects.get().name == "default"


@pytest.mark.parametrize(("role", "status"), [("curator", 200), ("participant", 403), (None, 404)])
def test_roles(client_as, ontology, api, default, role, status):
    client, pages = client_as(role), f"/o/{ontology.slug}/contexts/"
    answers = [client.patch(default, {}), client.post(f"{api}contexts/preview/", {})]
    addresses = default, f"{default}population/", pages, f"{pages}{ontology.contexts.get().pk}/"
    assert {answer.status_code for answer in [*answers, *map(client.get, addresses)]} == {status}


def test_a_context_of_another_ontology_is_out_of_reach(admin, api, make_ontology):
    address = f"{api}contexts/{make_ontology().contexts.get().pk}/"
    answers = admin.get(address), admin.patch(address, {}), admin.get(f"{address}population/")
    assert {answer.status_code for answer in answers} == {404}


def test_a_merged_surface_concept_shows_as_its_successor(admin, default, edit_concept):
    admin.patch(default, {"surface": {"asti": 2, "stout": 1}})
    edit_concept("asti", removed=True, replaced_by="alba")
    edit_concept("stout", deprecated=True)
    context = admin.get(default).json()
    assert context["surface"] == {"alba": 2}
    assert ["ignored" in note for note in context["notes"]] == [True, False]
    assert "cannot be on the surface" in admin.patch(default, {"surface": {"stout": 0}}).json()["detail"]


def test_a_surface_that_an_edit_broke_can_be_seen_and_mended(admin, ontology, default, edit_concept):
    admin.patch(default, {"surface": {"red": 0, "white": 1}})
    edit_concept("red", equivalents=["white"])
    assert "are equivalent" in admin.get(f"/o/{ontology.slug}/contexts/").text
    assert admin.patch(default, {"surface": {"red": 1, "white": 1}}).status_code == 200


def test_the_preview_accounts_for_every_event(admin, api, people, add_table, edit_concept):
    add_table("item,title\nbottle,Unlabelled\n")
    add_table("person,item\np0,bottle\n")
    edit_concept("white", deprecated=True)
    draft = {"surface": {"wine": 0, "barbera": 0}, "concepts": ["alba", "beer", "nothing"]}
    seen = admin.post(f"{api}contexts/preview/", draft).json()
    fates = {"effective": 6, "withdrawn": 6, "outside": 1, "surface": 1, "unweighted": 1, "untagged": 1}
    assert seen["feedback"] == {**fates, "total": 16}
    assert seen["actions"] == {"like": 7, "view": 6, "buy": 1, "sniff": 1}
    assert (seen["geometry"]["relevant"], seen["geometry"]["deepest"], seen["levels"]) == (6, 2, {"alba": 1})
    assert [(one["below"], one["island"]) for one in seen["surface"]] == [(2, False), (2, True)]
    assert Context.objects.get().surface == {}
    quick = admin.post(f"{api}contexts/preview/", {**draft, "count_feedback": False}).json()
    assert quick == {part: seen[part] for part in ("geometry", "surface", "levels")}

    draft |= {"weights": {"sniff": 1}, "parameters": {"model": "decay"}}
    assert admin.post(f"{api}contexts/preview/", draft).json()["feedback"]["effective"] == 8
