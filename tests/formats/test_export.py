"""Exports, checked by independent readers."""

import io

import owlready2
import pronto
import pytest
import rdflib
from rdflib.compare import graph_diff, isomorphic, to_isomorphic
from rdflib.namespace import OWL as W
from rdflib.namespace import RDF, RDFS
from rdflib.namespace import SKOS as S

from core.errors import InputError
from ontology_admin.formats import EXPORT_FORMATS, write_ontology

from .samples import EX, OBO, OWL, PREFIXES, SKOS, TABLE, add, files, links, merge, read, remove

T = rdflib.Namespace(EX)
RDFLIB_NAMES = {"turtle": "turtle", "rdfxml": "xml", "ntriples": "nt", "jsonld": "json-ld"}


def graph_of(content, syntax="turtle"):
    return rdflib.Graph().parse(data=content, format=syntax)


def exported(document, source, as_format="turtle", merged=None):
    export = write_ontology(document, as_format, files(source), merged=merged or {})
    return export.content.decode(), export.left_out


def changes(source, content):
    """The statements that an export removed and added."""
    _, removed, added = graph_diff(to_isomorphic(graph_of(source)), to_isomorphic(graph_of(content)))
    return set(removed), set(added)


@pytest.mark.parametrize("as_format", RDFLIB_NAMES)
@pytest.mark.parametrize(
    "source", [OWL + ':Tea :source " a\\r\\nb <&> ", " ", "", 1.5 .', SKOS], ids=["owl", "skos"]
)
def test_unedited_rdf_is_the_same_graph(source, as_format):
    content, left_out = exported(read(source), source, as_format)
    assert isomorphic(graph_of(content, RDFLIB_NAMES[as_format]), graph_of(source))
    assert left_out == []


def test_prefixes_are_kept():
    assert f"@prefix : <{EX}>" in exported(read(OWL), OWL)[0]
    assert '"xl:literalForm"' in exported(read(SKOS), SKOS, "jsonld")[0]


def test_a_prefix_named_like_a_scheme_does_not_break_json_ld():
    source = SKOS + "@prefix urn: <urn:isbn:> ."
    assert isomorphic(graph_of(exported(read(source), source, "jsonld")[0], "json-ld"), graph_of(source))


def test_exactly_the_edits_are_applied():
    document = read(OWL)
    document.concepts[EX + "Black"].labels["en"] = "Red tea"
    document.concepts[EX + "White"].parents = {EX + "Drink": "asserted"}
    add(document, EX + "Mate", EX + "Drink", "Mate")
    assert changes(OWL, exported(document, OWL)[0]) == (
        {(T.Black, RDFS.label, rdflib.Literal("Black tea", "en")), (T.White, RDFS.subClassOf, T.Tea)},
        {
            (T.Black, RDFS.label, rdflib.Literal("Red tea", "en")),
            (T.White, RDFS.subClassOf, T.Drink),
            (T.Mate, RDF.type, W.Class),
            (T.Mate, RDFS.label, rdflib.Literal("Mate", "en")),
            (T.Mate, RDFS.subClassOf, T.Drink),
        },
    )


def test_notes_follow_a_renamed_label_and_go_with_a_removed_link():
    document = read(OWL)
    document.concepts[EX + "Green"].labels["en"] = "Ryokucha"
    document.concepts[EX + "Green"].parents = {}
    graph = graph_of(exported(document, OWL)[0])
    assert list(graph.objects(None, W.annotatedTarget)) == [rdflib.Literal("Ryokucha", "en")]


def test_removal_leaves_no_trace_and_no_stray_nodes():
    document = read(OWL)
    remove(document, EX + "Japan")
    remove(document, EX + "Green")
    content, left_out = exported(document, OWL)
    graph = graph_of(content)
    assert {T.Japan, T.Green}.isdisjoint(graph.all_nodes())
    assert {W.Restriction, W.Axiom}.isdisjoint(graph.objects(None, RDF.type))
    assert [list(graph.items(head)) for head in graph.objects(None, W.members)] == [[T.Black, T.White]]
    assert len(list(graph.objects(None, RDF.first))) == 2
    assert list(graph.predicate_objects(T.JapaneseTea)) == [(RDF.type, W.Class), (RDFS.subClassOf, T.Tea)]
    assert "JapaneseTea" in left_out[0]


def test_an_unlinked_definition_is_weakened_not_widened():
    document = read(OWL)
    document.concepts[EX + "JapaneseTea"].parents = {}
    graph = graph_of(exported(document, OWL)[0])
    assert graph.value(T.JapaneseTea, W.equivalentClass) is None
    assert graph.value(graph.value(T.JapaneseTea, RDFS.subClassOf), W.someValuesFrom) == T.Japan


def test_a_merge_redirects_references_and_hands_on_statements():
    document = read(OWL)
    merged = merge(document, EX + "Green", EX + "Black") | merge(document, EX + "Japan", EX + "Region")
    graph = graph_of(exported(document, OWL, merged=merged)[0])
    assert {T.Japan, T.Green}.isdisjoint(graph.all_nodes())
    assert list(graph.objects(None, W.someValuesFrom)) == [T.Region] * 3
    assert graph.value(T.Black, T.source) == rdflib.Literal("a tin")
    assert list(graph.items(next(graph.objects(None, W.members)))) == [T.Black, T.White]


def test_a_thesaurus_is_edited_in_its_own_style():
    document = read(SKOS)
    document.concepts[EX + "Drink"].labels["en"] = "Beverage"
    document.concepts[EX + "Coffee"].parents = {}
    document.concepts[EX + "Black"].parents = {EX + "Drink": "asserted"}
    form = rdflib.URIRef("http://www.w3.org/2008/05/skos-xl#literalForm")
    assert changes(SKOS, exported(document, SKOS, "skos")[0]) == (
        {
            (T.drinkLabel, form, rdflib.Literal("Drink", "en")),
            (T.Drink, S.narrower, T.Coffee),
            (T.Tea, S.narrower, T.Black),
        },
        {
            (T.drinkLabel, form, rdflib.Literal("Beverage", "en")),
            (T.Drink, S.narrower, T.Black),
            (T.Coffee, S.topConceptOf, T.scheme),
            (T.scheme, S.hasTopConcept, T.Coffee),
        },
    )


def test_unedited_obo_is_the_same_text():
    assert exported(read(OBO), OBO, "obo") == (OBO, [])


def test_pronto_reads_edited_obo():
    document = read(OBO)
    document.concepts["TEA:2"].definitions[""] = 'Leaves in "hot" water.'
    merged = merge(document, "TEA:3", "TEA:4")
    remove(document, "TEA:5")
    content, left_out = exported(document, OBO, "obo", merged)
    terms = pronto.Ontology(io.BytesIO(content.encode()), encoding="utf-8")
    assert terms["TEA:2"].definition == 'Leaves in "hot" water.'
    assert [xref.id for xref in terms["TEA:2"].definition.xrefs] == ["ISBN:123"]
    assert terms["TEA:4"].alternate_ids == {"TEA:3", "TEA:30"}
    assert (terms["TEA:4"].subsets, len(terms["TEA:4"].disjoint_from)) == ({"core"}, 0)
    assert {term.id for term in terms["TEA:2"].subclasses(1, with_self=False)} == {"TEA:4", "TEA:6"}
    assert "TEA:5" not in content
    assert "TEA:6" in left_out[0]


@pytest.mark.parametrize("source", [TABLE, OWL, SKOS], ids=["table", "owl", "skos"])
def test_pronto_reads_obo_from_other_sources(source):
    document = read(source, instances=False)
    terms = pronto.Ontology(io.BytesIO(write_ontology(document, "obo").content), encoding="utf-8").terms()
    assert len(terms) == len(document.concepts)
    assert sum(len(term.superclasses(1, with_self=False).to_set()) for term in terms) == len(links(document))


def test_owlready2_reads_obo_logic_as_owl():
    content = write_ontology(read(OBO), "rdfxml", files(OBO)).content
    world = owlready2.World()
    world.get_ontology("urn:test").load(fileobj=io.BytesIO(content))
    sencha = world["http://purl.obolibrary.org/obo/TEA_7"]
    green, grown = sorted(sencha.is_a, key=lambda parent: isinstance(parent, owlready2.Restriction))
    assert (sencha.label, green.label, grown.value.label) == (["sencha"], ["green tea"], ["Japan"])


@pytest.mark.parametrize("as_format", EXPORT_FORMATS)
def test_table_ids_and_labels_survive_every_format(as_format):
    document = read(TABLE)
    again = read(write_ontology(document, as_format, files(TABLE)).content)
    assert links(again) == links(document)
    assert all(again.concepts[key].labels == record.labels for key, record in document.concepts.items())


@pytest.mark.parametrize("as_format", EXPORT_FORMATS)
def test_equal_content_gives_equal_bytes(as_format):
    one, other = read(OWL), read(OWL)
    for document, names in ((one, "AB"), (other, "BA")):
        for name in names:
            add(document, EX + name, EX + "Tea", name)
    assert write_ontology(one, as_format, files(OWL)) == write_ontology(other, as_format, files(OWL))


@pytest.mark.parametrize("as_format", ["skos", "obo", "csv"])
def test_narrower_formats_list_what_they_leave_out(as_format):
    document = read(OWL)
    document.concepts[EX + "Sencha"].parents[EX + "JapaneseTea"] = "inferred"
    content, left_out = exported(document, OWL, as_format)
    assert ("Sencha", "JapaneseTea") not in links(read(content))
    assert "restrictions" in " ".join(left_out)
    assert "1 inferred link," in " ".join(left_out)


def test_what_xml_cannot_hold_is_repaired_and_listed():
    source = PREFIXES + '<http://example.org/a b> a owl:Class ; rdfs:label "a\\u0001b" .'
    content, left_out = exported(read(source), source, "rdfxml")
    assert read(content).concepts["http://example.org/a%20b"].labels == {"": "a b"}
    assert left_out[0].startswith("2 values")


def test_an_unknown_format_lists_the_known():
    with pytest.raises(InputError, match="turtle, rdfxml"):
        write_ontology(read(TABLE), "pdf")


def test_concepts_that_claim_one_iri_stay_apart():
    document = read(f"id,parent,iri\na,,{EX}Tea\nb,a,{EX}Tea\n")
    assert links(read(write_ontology(document, "turtle").content)).keys() == {("b", "a")}
