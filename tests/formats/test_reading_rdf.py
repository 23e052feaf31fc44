import gzip

import pytest
import rdflib

from core.errors import InputError
from ontology_admin.formats import read_ontology

from .samples import EX, OWL, PREFIXES, SKOS, links, read, turtle

RDF_XML = """<?xml version="1.0" encoding="{encoding}"?>{doctype}
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
  <owl:Class rdf:about="http://example.org/tea#Thé"><rdfs:label>{label}</rdfs:label></owl:Class>
</rdf:RDF>"""


def test_owl_gives_classes_instances_and_both_kinds_of_link():
    document = read(OWL)
    assert links(document) == {
        ("Tea", "Drink"): "asserted",
        ("Green", "Tea"): "asserted",
        ("Black", "Tea"): "asserted",
        ("White", "Tea"): "asserted",
        ("Japan", "Region"): "asserted",
        ("Sencha", "Green"): "asserted",
        ("JapaneseTea", "Tea"): "derived",
        ("myCup", "Sencha"): "asserted",
    }
    tea = document.concepts[EX + "Tea"]
    assert (tea.synonyms, tea.definitions) == ({"en": ["Cha"]}, {"en": "An infusion of leaves."})
    assert document.concepts[EX + "myCup"].kind == "instance"
    assert (document.title, document.language, document.namespace) == ("Teas", "en", EX)
    assert document.warnings == []


@pytest.mark.parametrize(
    ("syntax", "name"),
    [("xml", "RDF/XML"), ("pretty-xml", "RDF/XML"), ("nt", "N-Triples"), ("json-ld", "JSON-LD")],
)
def test_every_syntax_reads_alike_also_gzipped_and_misnamed(syntax, name):
    content = rdflib.Graph().parse(data=SKOS).serialize(format=syntax, encoding="utf-8")
    document = read_ontology([("teas.csv", gzip.compress(content))])
    assert (document.format, document.concepts) == (name, read(SKOS).concepts)


@pytest.mark.parametrize(
    "start", ["\ufeff", "# <about> teas\n\n", "\ufeff# [Term] \r\n", "#" + "x" * 300_000 + "\n"], ids=len
)
def test_turtle_may_open_with_comments_or_a_byte_order_mark(start):
    assert read(start + OWL).concepts == read(OWL).concepts


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16"])
def test_xml_is_read_in_its_declared_encoding(encoding):
    content = RDF_XML.format(encoding=encoding, doctype="<!DOCTYPE r [<!ENTITY v 'à'>]>", label="Thé &v; moi")
    assert read(content.encode(encoding)).concepts[EX + "Thé"].labels == {"": "Thé à moi"}


def test_entity_expansion_is_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE r [<!ENTITY e0 "tea">{entities}]>'
    with pytest.raises(InputError, match="entities expand"):
        read(RDF_XML.format(encoding="UTF-8", doctype=doctype, label="&e9;"))


def test_a_file_named_by_an_entity_is_not_opened(tmp_path):
    (tmp_path / "other").write_text("private")
    doctype = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    with pytest.raises(InputError, match="Entity 'e'"):
        read(RDF_XML.format(encoding="UTF-8", doctype=doctype, label="&e;"))


def test_a_context_elsewhere_is_not_opened(tmp_path):
    (tmp_path / "context").write_text('{"@context": {}}')
    with pytest.raises(InputError, match="never fetched"):
        read(f'{{"@context": "{(tmp_path / "context").as_uri()}", "@id": "{EX}Tea"}}')


def test_missing_imports_are_named_until_they_are_given():
    main = PREFIXES + "<urn:main> a owl:Ontology ; owl:imports <http://example.org/tea> . :Mate a owl:Class ."
    assert read(main).missing_imports == ["http://example.org/tea"]
    both = read(main, OWL)
    assert both.missing_imports == []
    assert {EX + "Mate", EX + "Tea"} <= both.concepts.keys()


def test_cycles_stay_self_loops_go_and_equivalence_is_mutual():
    document = turtle(
        ":A rdfs:subClassOf :B, :A . :B rdfs:subClassOf :A . :C a owl:Class ; owl:equivalentClass :A ."
    )
    assert links(document).keys() == {("A", "B"), ("B", "A")}
    assert document.concepts[EX + "A"].equivalents == [EX + "C"]
    assert ["itself" in document.warnings[0], "cycle" in document.warnings[1]] == [True, True]


def test_an_iri_used_in_two_roles_is_a_class():
    document = turtle(":A a owl:Class, owl:ObjectProperty . :B a owl:Class, owl:NamedIndividual, :A .")
    assert [record.kind for record in document.concepts.values()] == ["class", "class"]
    assert links(document) == {}


@pytest.mark.parametrize(
    ("value", "deprecated"),
    [("false", False), ('"false"', False), ("true", True), ('"true"@en', True), ("1", True)],
)
def test_deprecation_follows_the_value(value, deprecated):
    assert turtle(f":A a owl:Class ; owl:deprecated {value} .").concepts[EX + "A"].deprecated is deprecated


def test_skos_with_only_narrower_and_xl_labels():
    document = read(SKOS.replace("; skos:hasTopConcept :Drink", "") + ":Tea skos:broader :Elsewhere .")
    assert links(document).keys() == {
        ("Tea", "Drink"),
        ("Coffee", "Drink"),
        ("Green", "Tea"),
        ("Black", "Tea"),
    }
    assert document.concepts[EX + "Drink"].labels == {"en": "Drink"}
    assert document.concepts[EX + "Tea"].synonyms == {"en": ["Cha"]}
    assert "1 SKOS link " in document.warnings[0]


def test_iris_stay_as_written():
    iris = ["http://example.org/a#b", "http://example.org/thé", "urn:isbn:123", "http://example.org/a%20b"]
    assert list(turtle("".join(f"<{iri}> a owl:Class ." for iri in iris)).concepts) == iris


def test_a_chain_2000_deep():
    document = turtle("".join(f":c{n} rdfs:subClassOf :c{n + 1} ." for n in range(2000)))
    assert len(links(document)) == 2000


def test_one_label_a_language_whatever_the_order_and_without_nul():
    for labels in ('"b"@EN, "a\\u0000"@en', '"a"@en, "b"@en'):
        assert turtle(f":A a owl:Class ; rdfs:label {labels} .").concepts[EX + "A"].labels == {"en": "a"}


def test_options_add_part_of_and_leave_instances_out():
    changed = links(read(OWL, part_of=True, instances=False)).items() ^ links(read(OWL)).items()
    assert changed == {(("Uji", "Japan"), "derived"), (("myCup", "Sencha"), "asserted")}


def test_another_name_for_an_instance_is_an_equivalent_instance():
    alias = read(OWL + ":thatCup a owl:Thing ; owl:sameAs :myCup .").concepts[EX + "thatCup"]
    assert (alias.kind, alias.equivalents) == ("instance", [EX + "myCup"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PREFIXES + ":A a owl:Class ;; nope:x .", "file1, line 8: this is not valid Turtle"),
        (PREFIXES + ":p a owl:ObjectProperty .", r"1 statement \(1 ObjectProperty\)"),
        ('<?xml version="1.0"?>\n<a>\n</b>', "line 3"),
        ('<?xml version="1.0"?><rss/>', "<rss> is neither"),
        ("<!DOCTYPE html><html>", "web page"),
        ('{"a": 1,\n', "not valid JSON"),
        ('{"a": 1}', "neither JSON-LD nor OBO Graphs"),
        ("Prefix: : <http://example.org/>", "Manchester"),
        (" \n", "empty"),
    ],
    ids=lambda value: value[-20:],
)
def test_errors_name_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)
