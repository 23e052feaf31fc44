import json

import pytest

from core.errors import InputError

from .samples import OBO, PREFIXES, links, read

PURL = "http://purl.obolibrary.org/obo/"


def test_terms_links_and_standing():
    document = read(OBO)
    assert links(document) == {
        ("TEA:2", "TEA:1"): "asserted",
        ("TEA:3", "TEA:2"): "asserted",
        ("TEA:4", "TEA:2"): "asserted",
        ("TEA:6", "TEA:2"): "derived",
        ("TEA:7", "TEA:3"): "asserted",
    }
    green, obsolete = document.concepts["TEA:3"], document.concepts["TEA:9"]
    assert (green.iri, green.alt_ids) == (PURL + "TEA_3", ["TEA:30"])
    assert (obsolete.deprecated, obsolete.replaced_by) == (True, "TEA:2")
    assert (document.namespace, document.warnings) == ("TEA:", [])


def test_part_of_is_hierarchy_on_request():
    assert links(read(OBO, part_of=True)).keys() - links(read(OBO)).keys() == {("TEA:8", "TEA:5")}


def test_a_bad_line_is_named_and_the_rest_is_read():
    document = read(OBO.replace("name: drink\n", "name: drink\nwhat is this\n").replace("\n", "\r\n"))
    assert document.concepts == read(OBO).concepts
    assert document.warnings == ["file1, line 8: “what is this” is not “tag: value”, so it was skipped."]


def test_escapes_modifiers_and_comments():
    record = read(
        "[Term]\nid: A:1 ! first\n"
        'name: Yahoo! 5\\! {x} a\\Wb {source="}"} ! a comment\n'
        'def: "Say \\"hi\\" ! twice\\nover" [PMID: 1] {a="b"}\n'
        'synonym: "one \\\\ two" EXACT []\n'
    ).concepts["A:1"]
    assert record.labels == {"": "Yahoo! 5! {x} a b"}
    assert record.definitions == {"": 'Say "hi" ! twice\nover'}
    assert record.synonyms == {"": ["one \\ two"]}


def test_an_undeclared_parent_becomes_a_concept():
    document = read("[Term]\nid: A:1\nis_a: B:2\n")
    assert list(document.concepts) == ["A:1", "B:2"]
    assert "not declared: B:2" in document.warnings[0]


def test_obo_and_owl_files_meet_at_their_iris():
    document = read(
        OBO, f'{PREFIXES} :Matcha rdfs:subClassOf <{PURL}TEA_3> . <{PURL}TEA_3> rdfs:label "vert"@fr .'
    )
    assert links(document)["Matcha", "TEA:3"] == "asserted"
    assert document.concepts["TEA:3"].labels == {"": "green tea", "fr": "vert"}


def test_obo_graphs():
    replaced = {"deprecated": True, "basicPropertyValues": [{"pred": PURL + "IAO_0100001", "val": "TEA:2"}]}
    graph = {
        "nodes": [
            {"id": PURL + "TEA_1", "lbl": "drink!", "type": "CLASS"},
            {"id": PURL + "TEA_2", "type": "CLASS", "meta": {"synonyms": [{"val": "cha"}]}},
            {"id": PURL + "TEA_9", "type": "CLASS", "meta": replaced},
            {"id": PURL + "tea#core", "lbl": "an untyped subset"},
        ],
        "edges": [
            {"sub": PURL + "TEA_2", "pred": "is_a", "obj": PURL + "TEA_1"},
            {"sub": PURL + "TEA_1", "pred": PURL + "BFO_0000050", "obj": PURL + "TEA_9"},
        ],
    }
    content = json.dumps({"graphs": [graph]})
    concepts = read(content).concepts
    assert list(concepts) == ["TEA:1", "TEA:2", "TEA:9"]
    assert (concepts["TEA:1"].labels, concepts["TEA:2"].synonyms) == ({"": "drink!"}, {"": ["cha"]})
    assert concepts["TEA:9"].replaced_by == "TEA:2"
    assert links(read(content, part_of=True)) == {
        ("TEA:2", "TEA:1"): "asserted",
        ("TEA:1", "TEA:9"): "derived",
    }


def test_a_broken_graph_names_the_entry():
    with pytest.raises(InputError, match=r"entry 1 of “edges”.*'obj' is missing"):
        read('{"graphs": [{"edges": [{"sub": "a", "pred": "is_a"}]}]}')
