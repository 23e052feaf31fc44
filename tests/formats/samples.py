"""Small ontologies for the tests, and helpers to read and edit them."""

from ontology_admin.formats import ConceptRecord, ReadOptions, read_ontology

EX = "http://example.org/tea#"
PREFIXES = f"""@prefix : <{EX}> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
"""

OWL = (
    PREFIXES
    + """
<http://example.org/tea> a owl:Ontology ; rdfs:label "Teas" .
:grownIn a owl:ObjectProperty ; rdfs:domain :Tea ; rdfs:range :Region .
:partOf a owl:ObjectProperty .
:source a owl:AnnotationProperty .
:Drink a owl:Class ; rdfs:label "Drink"@en, "Getränk"@de .
:Tea a owl:Class ; rdfs:subClassOf :Drink ; rdfs:label "Tea"@en ; skos:altLabel "Cha"@en ;
    skos:definition "An infusion of leaves."@en ; rdfs:comment "Not tisane."@en .
:Green a owl:Class ; rdfs:subClassOf :Tea ; rdfs:label "Green tea"@en ; :source "a tin" .
:Black a owl:Class ; rdfs:subClassOf :Tea ; rdfs:label "Black tea"@en .
:White a owl:Class ; rdfs:subClassOf :Tea .
[] a owl:AllDisjointClasses ; owl:members (:Green :Black :White) .
:Region a owl:Class .
:Japan a owl:Class ; rdfs:subClassOf :Region .
:Uji a owl:Class ;
    rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :partOf ; owl:someValuesFrom :Japan ] .
:Sencha a owl:Class ; rdfs:label "Sencha"@en ;
    rdfs:subClassOf :Green, [ a owl:Restriction ; owl:onProperty :grownIn ; owl:someValuesFrom :Japan ] .
:JapaneseTea a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf
    ( :Tea [ a owl:Restriction ; owl:onProperty :grownIn ; owl:someValuesFrom :Japan ] ) ] .
[] a owl:Axiom ; owl:annotatedSource :Green ; owl:annotatedProperty rdfs:subClassOf ;
    owl:annotatedTarget :Tea ; :source "a link's note" .
[] a owl:Axiom ; owl:annotatedSource :Green ; owl:annotatedProperty rdfs:label ;
    owl:annotatedTarget "Green tea"@en ; :source "a label's note" .
:myCup a owl:NamedIndividual, :Sencha ; rdfs:label "My cup"@en .
"""
)

SKOS = (
    PREFIXES
    + """
:scheme a skos:ConceptScheme ; skos:hasTopConcept :Drink .
:Drink a skos:Concept ; skos:inScheme :scheme ; xl:prefLabel :drinkLabel ; skos:narrower :Tea, :Coffee .
:drinkLabel a xl:Label ; xl:literalForm "Drink"@en ; :source "a dictionary" .
:Tea a skos:Concept ; skos:inScheme :scheme ; xl:prefLabel [ xl:literalForm "Tea"@en ] ;
    xl:altLabel [ xl:literalForm "Cha"@en ] ; skos:narrower :Green, :Black ; skos:related :Coffee .
:Coffee a skos:Concept ; xl:prefLabel [ xl:literalForm "Coffee"@en ] ; skos:notation "C" .
:Green a skos:Concept ; xl:prefLabel [ xl:literalForm "Green tea"@en ] .
:Black a skos:Concept .
"""
)

OBO = """format-version: 1.4
subsetdef: core "Core terms"
ontology: tea

[Term]
id: TEA:1
name: drink

[Term]
id: TEA:2
name: tea
def: "An infusion of leaves." [ISBN:123]
synonym: "cha" EXACT []
is_a: TEA:1 ! drink

[Term]
id: TEA:3
name: green tea
alt_id: TEA:30
subset: core
xref: WIKI:Green_tea
is_a: TEA:2 {source="a tin"} ! tea
disjoint_from: TEA:4 ! black tea

[Term]
id: TEA:4
name: black tea
is_a: TEA:2 ! tea

[Term]
id: TEA:5
name: Japan

[Term]
id: TEA:6
name: Japanese tea
intersection_of: TEA:2 ! tea
intersection_of: grown_in TEA:5 ! Japan

[Term]
id: TEA:7
name: sencha
is_a: TEA:3 ! green tea
relationship: grown_in TEA:5 ! Japan

[Term]
id: TEA:8
name: Uji
relationship: part_of TEA:5 ! Japan

[Term]
id: TEA:9
name: obsolete leaf water
is_obsolete: true
replaced_by: TEA:2

[Typedef]
id: grown_in
name: grown in

[Typedef]
id: part_of
name: part of
is_transitive: true
"""

TABLE = """id,parent,label
007,,Drinks
NA,007,"Tea, hot"
green tea,NA,=Green
a/b#c,NA,Thé noir
x:y:z,007,"Say ""cheers""! {now}"
x:y:z,NA,"Say ""cheers""! {now}"
"""


def files(*contents):
    return [
        (f"file{number}", content if isinstance(content, bytes) else content.encode())
        for number, content in enumerate(contents, 1)
    ]


def read(*contents, **options):
    return read_ontology(files(*contents), ReadOptions(**options))


def turtle(body, **options):
    return read(PREFIXES + body, **options)


def links(document):
    """Each (child, parent) with its origin, without the example namespace."""
    return {
        (record.id.removeprefix(EX), parent.removeprefix(EX)): origin
        for record in document.concepts.values()
        for parent, origin in record.parents.items()
    }


def add(document, key, parent, label):
    labels = {document.language: label}
    document.concepts[key] = ConceptRecord(key, labels=labels, parents={parent: "asserted"})


def remove(document, key):
    gone = document.concepts.pop(key)
    _repoint(document, key, gone.parents, "")


def merge(document, key, into):
    gone, kept = document.concepts.pop(key), document.concepts[into]
    kept.parents = {parent: "asserted" for parent in gone.parents if parent != into} | kept.parents
    kept.alt_ids += [key, *gone.alt_ids]
    _repoint(document, key, [into], into)
    return {key: into}


def _repoint(document, key, new_parents, replacement):
    for record in document.concepts.values():
        if origin := record.parents.pop(key, None):
            record.parents = {
                parent: origin for parent in new_parents if parent != record.id
            } | record.parents
        if record.replaced_by == key:
            record.replaced_by = replacement if replacement != record.id else ""
        record.equivalents = [other for other in record.equivalents if other != key]
