"""The IRIs that carry a hierarchy in OWL, RDFS and SKOS."""

from ..ids import OBO

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOSXL = "http://www.w3.org/2008/05/skos-xl#"
DC = "http://purl.org/dc/elements/1.1/"
DCTERMS = "http://purl.org/dc/terms/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
SWRL = "http://www.w3.org/2003/11/swrl#"

STANDARD_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD}
USUAL_PREFIXES = STANDARD_PREFIXES | {"skos": SKOS, "dcterms": DCTERMS, "oboInOwl": OBO_IN_OWL, "obo": OBO}

TYPE, FIRST, REST, NIL = RDF + "type", RDF + "first", RDF + "rest", RDF + "nil"
SUBCLASS_OF, LABEL = RDFS + "subClassOf", RDFS + "label"
CLASS, INDIVIDUAL, ONTOLOGY = OWL + "Class", OWL + "NamedIndividual", OWL + "Ontology"
THING, NOTHING, IMPORTS = OWL + "Thing", OWL + "Nothing", OWL + "imports"
EQUIVALENT, SAME_AS, INTERSECTION = OWL + "equivalentClass", OWL + "sameAs", OWL + "intersectionOf"
ON_PROPERTY, SOME_VALUES = OWL + "onProperty", OWL + "someValuesFrom"
DEPRECATED, DEPRECATED_CLASS = OWL + "deprecated", OWL + "DeprecatedClass"
ANNOTATED_SOURCE = OWL + "annotatedSource"
ANNOTATED_PROPERTY = OWL + "annotatedProperty"
ANNOTATED_TARGET = OWL + "annotatedTarget"
CONCEPT, SCHEME = SKOS + "Concept", SKOS + "ConceptScheme"
BROADER, NARROWER = SKOS + "broader", SKOS + "narrower"
TOP_CONCEPT_OF, HAS_TOP_CONCEPT, IN_SCHEME = SKOS + "topConceptOf", SKOS + "hasTopConcept", SKOS + "inScheme"
PREF_LABEL, ALT_LABEL, DEFINITION = SKOS + "prefLabel", SKOS + "altLabel", SKOS + "definition"
LITERAL_FORM = SKOSXL + "literalForm"
SHORT_ID, ALT_ID = OBO_IN_OWL + "id", OBO_IN_OWL + "hasAlternativeId"
TERM_REPLACED_BY, IS_REPLACED_BY = OBO + "IAO_0100001", DCTERMS + "isReplacedBy"

CLASS_TYPES = {CLASS, RDFS + "Class", DEPRECATED_CLASS}

# Where several predicates give a text in one language, the earliest wins.
LABELS = (PREF_LABEL, SKOSXL + "prefLabel", LABEL)
DEFINITIONS = (DEFINITION, OBO + "IAO_0000115", DCTERMS + "description", DC + "description", RDFS + "comment")
TITLES = (DCTERMS + "title", DC + "title", PREF_LABEL, LABEL)
SYNONYMS = (
    ALT_LABEL,
    SKOSXL + "altLabel",
    OBO + "IAO_0000118",
    *(f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("Exact", "Narrow", "Broad", "Related")),
)
REPLACEMENTS = (TERM_REPLACED_BY, IS_REPLACED_BY)
FORMER_IDS = (SHORT_ID, ALT_ID)
