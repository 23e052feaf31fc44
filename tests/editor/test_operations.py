import re

import pytest

from core.errors import InputError
from ontology_admin.editing import Replacement, commit, document_at, plan
from ontology_admin.formats.records import ConceptRecord
from ontology_admin.signals import checking_edit, previewing_edit
from ontology_admin.snapshot import snapshot_of

OWL = """@prefix : <http://example.org/food#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Food a owl:Class ; rdfs:label "Food"@en, "Ruoka"@fi .
:SoftCheese rdfs:subClassOf :Food ; rdfs:label "Soft cheese"@en ; owl:equivalentClass :Curd .
:Curd a owl:Class ; rdfs:subClassOf :Food ; rdfs:label "Curd" .
:RyeBread rdfs:subClassOf :Food ; rdfs:label "Rye bread"@en .
:Brie a :SoftCheese .
"""
FOOD = "http://example.org/food#"
OBO = "format-version: 1.2\n\n[Term]\nid: XO:0000001\nname: all\n\n[Term]\nid: XO:0000007\nname: part\nalt_id: XO:0000008\nis_a: XO:0000001\n"  # noqa: E501


@pytest.mark.parametrize(
    ("content", "name", "minted"),
    [
        (OWL, "food.ttl", FOOD + "CremeBrulee"),
        (OBO, "terms.obo", "XO:0000009"),
        ("id,parent\n9,\n10,9\n", "numbers.csv", "11"),
        ("id,parent\nhot_dish,\ncold_dish,\n", "snakes.csv", "creme_brulee"),
        ("id,parent\n0a1b2c3d-0000-4000-8000-00000000000a,\n", "uuids.csv", "[0-9a-f-]{36}"),
    ],
)
def test_new_ids_follow_the_namespace_and_pattern(curator_of, content, name, minted):
    assert re.fullmatch(minted, curator_of(content, name).do("add", label="Crème brûlée")["added"][0])


def test_a_new_obo_term_gets_its_iri_and_can_be_named_by_it(curator_of):
    curator = curator_of(OBO, "terms.obo")
    curator.do("add", label="new", parent="XO_0000007")
    curator.do("rename", "http://purl.obolibrary.org/obo/XO_0000009", label="newer")
    assert list(curator.concepts["XO:0000009"].labels.values()) == ["newer"]


def test_a_repeated_label_warns_and_makes_a_new_concept(curator):
    answer = curator.do("add", label="stout", parent="wine")
    assert answer["added"] == ["stout-2"]
    assert "also the label of stout" in answer["warnings"][0]
    assert curator.parents("stout") == {"beer"}
    curator.do("rename", "white", label="Red wine")
    assert "ambiguous" in curator.refused(400, {"op": "remove", "concept": "RED WINE"})


def test_the_id_of_a_removed_concept_is_not_minted_again(curator):
    curator.do("remove", "stout")
    assert curator.do("add", label="Stout")["added"] == ["stout-2"]
    assert "feedback counts again" in curator.do("add", "stout", label="Porter")["warnings"][0]


def test_later_operations_see_earlier_ones(curator):
    curator.edit(
        {"op": "add", "label": "Cider", "parent": "Drink"},
        {"op": "rename", "concept": "cider", "label": "Apple wine"},
        {"op": "move", "concept": "apple WINE", "from": "drink", "to": "Wine"},
    )
    assert (curator.parents("cider"), curator.revision) == ({"wine"}, 2)


@pytest.mark.parametrize(
    "text",
    [
        "Tea\n  Green\n    Sencha\n  Black\nJuice",
        "Tea\t\t\r\n\tGreen\t\r\n\t\tSencha\r\n\r\n\tBlack\r\nJuice\r\n",
        "  - Tea\n    * Green\n        • Sencha\n    * Black\n  - Juice",
        "1. Tea\n1.1 Green\n1.1.1 Sencha\n1.2 Black\n2. Juice",
    ],
)
def test_an_indented_list_becomes_a_branch(curator, text):
    added = curator.do("add_list", text=text, parent="drink")["added"]
    expected = {"tea": "drink", "green": "tea", "sencha": "green", "black": "tea", "juice": "drink"}
    assert {concept: curator.parents(concept).pop() for concept in added} == expected


def test_texts_change_in_one_language_and_leave_the_structure_version(curator_of):
    curator = curator_of(OWL, "food.ttl")
    curator.do("rename", "Food", label="Fare")
    curator.do("rename", "Curd", label="Quark")
    curator.do(
        "annotate", "Food", language="FI", label="", synonyms=["eväs", "", "eväs"], definition="Syötävä"
    )
    food = curator.concepts[FOOD + "Food"]
    assert (food.labels, food.synonyms, food.definitions) == (
        {"en": "Fare"},
        {"FI": ["eväs"]},
        {"FI": "Syötävä"},
    )
    assert curator.concepts[FOOD + "Curd"].labels == {"": "Quark"}
    assert curator.ontology.structure_version == 1


def test_a_move_exchanges_one_parent_and_a_link_adds_one(curator):
    curator.do("link", "stout", parent="red")
    assert "several parents" in curator.refused(400, {"op": "move", "concept": "stout", "to": "white"})
    curator.edit({"op": "move", "concept": "stout", "from": "beer", "to": "white"})
    assert curator.parents("stout") == {"red", "white"}
    assert curator.ontology.structure_version == 3


def test_a_merge_hands_over_links_and_names_and_the_old_id_still_resolves(curator):
    curator.do("merge", "barbera", into="beer")
    beer = curator.concepts["beer"]
    assert (set(beer.parents), beer.alt_ids, beer.synonyms) == (
        {"drink", "red"},
        ["barbera"],
        {"": ["Barbera"]},
    )
    assert curator.parents("alba") == {"beer"}
    curator.do("merge", "beer", into="nebbiolo")
    curator.do("add", "ale", parent="barbera")
    assert curator.parents("ale") == {"nebbiolo"}
    assert curator.get("concept/", concept="barbera")["concept"] == "nebbiolo"
    assert document_at(curator.ontology, 3)[1] == {"barbera": "nebbiolo", "beer": "nebbiolo"}
    assert "former id" in curator.refused(400, {"op": "add", "concept": "beer"})


def test_a_merge_into_a_distant_ancestor_leaves_the_levels_between_in_place(curator):
    curator.do("merge", "barbera", into="wine")
    assert [curator.parents(one) for one in ("wine", "red", "alba")] == [{"drink"}, {"wine"}, {"wine"}]


def test_equivalents_and_replacements_follow_a_merge_and_a_removal(curator_of):
    curator = curator_of(OWL, "food.ttl")
    curator.edit(
        {"op": "add", "concept": "old"}, {"op": "deprecate", "concept": "old", "replaced_by": "Curd"}
    )
    curator.do("merge", "Curd", into="RyeBread")
    assert curator.concepts[FOOD + "SoftCheese"].equivalents == [FOOD + "RyeBread"]
    assert curator.concepts["old"].replaced_by == FOOD + "RyeBread"
    assert "loses its replacement" in curator.do("remove", "RyeBread")["warnings"][0]
    assert curator.concepts[FOOD + "SoftCheese"].equivalents == []
    assert document_at(curator.ontology, 4)[1] == {}


def test_removing_hands_children_to_all_parents(curator):
    curator.do("link", "barbera", parent="beer")
    curator.do("remove", "barbera")
    assert curator.parents("alba") == {"red", "beer"}


def test_removing_a_branch_spares_what_has_a_parent_elsewhere(curator):
    answer = curator.edit(
        {"op": "link", "concept": "barbera", "parent": "beer"},
        {"op": "add", "concept": "rosé", "parent": "white"},
        {"op": "remove", "concept": "wine", "branch": True},
    )
    assert set(curator.concepts) == {"drink", "beer", "stout", "barbera", "alba", "asti"}
    assert curator.parents("barbera") == {"beer"}
    assert "Kept 3 concepts" in answer["warnings"][0]


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        ({"op": "link", "concept": "wine", "parent": "barbera"}, "cycle: “"),
        ({"op": "move", "concept": "wine", "from": "drink", "to": "wine"}, "cycle"),
        ({"op": "merge", "concept": "wine", "into": "alba"}, "cycle. Merge them the other way round"),
        ({"op": "merge", "concept": "wine", "into": "Wine"}, "itself"),
        ({"op": "unlink", "concept": "wine", "parent": "beer"}, "not a parent"),
        ({"op": "add", "concept": "wine", "label": "Again"}, "belongs to “Wine”"),
        ({"op": "add", "parent": "wine"}, "needs a label"),
        ({"op": "add", "label": "Ale", "parnet": "beer"}, "not “parnet”"),
        ({"op": "add", "label": "Ale", "language": "not a tag"}, "tag such as"),
        ({"op": "add_list", "text": "Tea\tGreen"}, "Line 1"),
        ({"op": "rename", "concept": "wine", "label": " "}, "blank"),
        ({"op": "rename", "concept": "wine", "label": "a\0b"}, "Null"),
        ({"op": "annotate", "concept": "wine", "synonyms": [{}]}, "synonyms"),
        ({"op": "remove", "concept": "gin"}, "No concept"),
        ({"op": "revert", "revision": 1}, "cannot be reverted"),
        ({"op": "revert", "revision": 10**18}, "no revision"),
        ({"op": ["add"]}, "one of: add"),
        ("add", "one of: add"),
    ],
)
def test_one_bad_operation_refuses_the_whole_edit(curator, operation, message):
    assert message in curator.refused(400, {"op": "rename", "concept": "beer", "label": "Ale"}, operation)


def test_an_instance_gets_no_children_and_keeps_a_class(curator_of):
    curator = curator_of(OWL, "food.ttl")
    assert "instance" in curator.refused(400, {"op": "add", "label": "Slice", "parent": "Brie"})
    assert "needs a class" in curator.refused(
        400, {"op": "unlink", "concept": "Brie", "parent": "SoftCheese"}
    )


def test_an_imported_cycle_blocks_nothing_and_can_be_broken_and_brought_back(curator_of):
    curator = curator_of("id,parent\na,c\nb,a\nc,b\nd,\n", "ring.csv")
    curator.do("link", "d", parent="a")
    broken = curator.do("unlink", "a", parent="c")["revision"]
    curator.refused(400, {"op": "link", "concept": "a", "parent": "c"})
    curator.do("revert", revision=broken)
    assert curator.parents("a") == {"c"}


def test_an_edit_that_changes_nothing_makes_no_revision(curator):
    assert curator.do("rename", "wine", label="Wine")["revision"] == curator.revision == 1


def test_only_curators_edit_and_they_must_give_a_base(curator, client_as):
    body = {"base_revision": 1, "operations": [{"op": "remove", "concept": "wine"}]}
    for role, status in (("researcher", 403), ("participant", 403), (None, 404)):
        assert client_as(role).post(f"{curator.address}changes/", body).status_code == status
    assert "base_revision" in curator.refused(400, *body["operations"], base_revision=None)
    assert "no revision 9" in curator.refused(400, *body["operations"], base_revision=9)


def test_a_dry_run_tells_the_diff_and_what_receivers_add(curator):
    def count(before, after, **_):
        return {"gone": int(after.structure.removed.sum() - before.structure.removed.sum())}

    previewing_edit.connect(count)
    try:
        answer = curator.edit({"op": "remove", "concept": "beer"}, dry_run=True)
    finally:
        previewing_edit.disconnect(count)
    assert (answer["gone"], answer["revision"], curator.revision) == (1, 1, 1)
    assert [change["status"] for change in answer["changes"]] == ["removed", "changed"]
    assert answer["changes"][1]["lines"] == [{"what": "Parent", "from": "Beer", "to": "Drink"}]


def test_a_receiver_can_refuse_an_edit(curator):
    def refuse(**_):
        raise InputError("Not today.")

    checking_edit.connect(refuse)
    try:
        for dry_run in (False, True):
            assert curator.refused(400, {"op": "remove", "concept": "beer"}, dry_run=dry_run) == "Not today."
    finally:
        checking_edit.disconnect(refuse)


def test_a_planned_snapshot_knows_the_new_names_and_leaves_the_real_one(ontology):
    planned = plan(ontology, [{"op": "rename", "concept": "beer", "label": "Ale"}])
    assert planned.snapshot.names.resolve("ale") == planned.before.index["beer"]
    assert not planned.changes_structure
    assert "Ale" not in snapshot_of(ontology).labels


def test_ready_made_records_commit_as_one_revision(curator):
    curator.do("merge", "white", into="wine")
    records = [
        ConceptRecord("riesling", parents={"white": "asserted", "sweet": "inferred"}),
        ConceptRecord("sweet"),
        curator.concepts["drink"],
    ]
    release = Replacement(records, removed=["beer"], merged={"asti": "alba"})
    revision, planned = commit(curator.ontology, release, kind="release", details={"file": "v2.csv"})
    assert (revision.number, revision.kind, revision.details["file"]) == (3, "release", "v2.csv")
    assert planned.before.index["drink"] not in planned.changes
    assert curator.concepts["riesling"].parents == {"wine": "asserted", "sweet": "inferred"}
    assert (curator.parents("stout"), curator.concepts["alba"].alt_ids) == ({"drink"}, ["asti"])


def test_a_merged_concept_answers_to_its_names_until_another_takes_them(curator_of):
    curator = curator_of(OWL, "food.ttl")
    curator.do("merge", "RyeBread", into="Curd")
    for name in ("RyeBread", "rye bread"):
        assert curator.get("concept/", concept=name)["concept"] == FOOD + "Curd"
    assert curator.do("annotate", "RyeBread", definition="Sour.")["changes"][0]["concept"] == FOOD + "Curd"
    added = curator.do("add", label="Rye bread")
    assert added["warnings"] == []
    assert curator.get("concept/", concept="Rye bread")["concept"] == added["added"][0] == FOOD + "RyeBread2"
