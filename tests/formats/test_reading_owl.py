"""OWL/XML and functional syntax give the statements that the W3C mapping prescribes."""

import pytest
import rdflib
from rdflib.compare import isomorphic

from core.errors import InputError
from ontology_admin.formats import write_ontology

from .samples import EX, PREFIXES, files, read

FUNCTIONAL = rf"""# A comment (with a bracket
Prefix(:=<{EX}>)
Ontology(<http://example.org/tea>
  Declaration(Class(:Tea))
  SubClassOf(Annotation(:source "a \"tin\"") :Green :Tea)  # another
  EquivalentClasses(:Blend ObjectIntersectionOf(:Tea ObjectMinCardinality(2 :has :Leaf)))
  DisjointClasses(:Green :Black :White)
  DataPropertyRange(:heat DatatypeRestriction(xsd:integer xsd:maxInclusive "100"^^xsd:integer))
  SubObjectPropertyOf(ObjectPropertyChain(:has :has) :has)
  ClassAssertion(:Green :myCup)
  AnnotationAssertion(rdfs:label :Tea "Thé"@fr)
)"""

OWL_XML = """<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="http://example.org/tea">
  <Prefix name="t" IRI="http://example.org/tea#"/>
  <Declaration><Class IRI="#Tea"/></Declaration>
  <SubClassOf><Annotation><AnnotationProperty IRI="#source"/><Literal>a "tin"</Literal></Annotation>
    <Class abbreviatedIRI="t:Green"/><Class IRI="http://example.org/tea#Tea"/></SubClassOf>
  <EquivalentClasses><Class IRI="#Blend"/><ObjectIntersectionOf><Class IRI="#Tea"/>
    <ObjectMinCardinality cardinality="2"><ObjectProperty IRI="#has"/><Class IRI="#Leaf"/>
    </ObjectMinCardinality></ObjectIntersectionOf></EquivalentClasses>
  <DisjointClasses><Class IRI="#Green"/><Class IRI="#Black"/><Class IRI="#White"/></DisjointClasses>
  <DataPropertyRange><DataProperty IRI="#heat"/><DatatypeRestriction><Datatype abbreviatedIRI="xsd:integer"/>
    <FacetRestriction facet="http://www.w3.org/2001/XMLSchema#maxInclusive">
    <Literal datatypeIRI="http://www.w3.org/2001/XMLSchema#integer">100</Literal>
    </FacetRestriction></DatatypeRestriction></DataPropertyRange>
  <SubObjectPropertyOf><ObjectPropertyChain><ObjectProperty IRI="#has"/><ObjectProperty IRI="#has"/>
    </ObjectPropertyChain><ObjectProperty IRI="#has"/></SubObjectPropertyOf>
  <ClassAssertion><Class IRI="#Green"/><NamedIndividual IRI="#myCup"/></ClassAssertion>
  <AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><AbbreviatedIRI>t:Tea</AbbreviatedIRI>
    <Literal xml:lang="fr">Thé</Literal></AnnotationAssertion>
</Ontology>"""

STATEMENTS = """
<http://example.org/tea> a owl:Ontology .
:Tea a owl:Class ; rdfs:label "Thé"@fr .
:Green rdfs:subClassOf :Tea .
[] a owl:Axiom ; owl:annotatedSource :Green ; owl:annotatedProperty rdfs:subClassOf ;
   owl:annotatedTarget :Tea ; :source 'a "tin"' .
:Blend owl:equivalentClass [ a owl:Class ; owl:intersectionOf ( :Tea [ a owl:Restriction ;
   owl:onProperty :has ; owl:minQualifiedCardinality "2"^^xsd:nonNegativeInteger ; owl:onClass :Leaf ] ) ] .
[] a owl:AllDisjointClasses ; owl:members ( :Green :Black :White ) .
:heat rdfs:range [ a rdfs:Datatype ; owl:onDatatype xsd:integer ;
   owl:withRestrictions ( [ xsd:maxInclusive 100 ] ) ] .
:has owl:propertyChainAxiom ( :has :has ) .
:myCup a :Green .
"""


@pytest.mark.parametrize("content", [FUNCTIONAL, OWL_XML], ids=["functional", "xml"])
def test_constructs_become_the_standard_statements(content):
    exported = write_ontology(read(content), "turtle", files(content)).content
    assert isomorphic(rdflib.Graph().parse(data=exported), rdflib.Graph().parse(data=PREFIXES + STATEMENTS))


@pytest.mark.parametrize(
    ("axiom", "message"),
    [
        ("SubClassOf(:A)", "line 3: “SubClassOf” is no OWL 2 axiom, or its arguments"),
        ("SubClassOf(x:A :B)", "line 3: the prefix of “x:A”"),
        ("SubClassOf(:A :B", "“Ontology\\(” is never closed"),
        ('SubClassOf(:A ")', "line 3: unexpected"),
        ("SubClassOf(:A " + "ObjectComplementOf(" * 5000 + ":B" + ")" * 5001, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_the_line(axiom, message):
    with pytest.raises(InputError, match=message):
        read(f"Prefix(:=<{EX}>)\nOntology(\n{axiom}\n)")
