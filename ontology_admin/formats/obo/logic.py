"""States the logic of OBO stanzas in OWL, for RDF exports and the reasoner."""

from collections.abc import Callable, Iterator, Sequence

from ..ids import OBO, obo_iri, plain_iri
from ..rdf import vocabulary as v
from ..rdf.graph import Graph, Literal
from ..rdf.owl_mapping import add_axioms
from ..rdf.owl_syntax import Construct
from .syntax import OboFile, Stanza, plain_text, words

_ENTITIES = {"Term": "Class", "Instance": "NamedIndividual", "Typedef": "ObjectProperty"}
_AXIOMS = {
    ("Term", "is_a"): "SubClassOf",
    ("Term", "relationship"): "SubClassOf",
    ("Term", "equivalent_to"): "EquivalentClasses",
    ("Term", "disjoint_from"): "DisjointClasses",
    ("Typedef", "is_a"): "SubObjectPropertyOf",
    ("Typedef", "inverse_of"): "InverseObjectProperties",
    ("Typedef", "domain"): "ObjectPropertyDomain",
    ("Typedef", "range"): "ObjectPropertyRange",
}
_CHARACTERISTICS = {"is_transitive": "TransitiveObjectProperty", "is_symmetric": "SymmetricObjectProperty"}
_DEFINITIONS = {"intersection_of": "ObjectIntersectionOf", "union_of": "ObjectUnionOf"}
LOGIC_TAGS = {tag for _, tag in _AXIOMS} | _CHARACTERISTICS.keys() | _DEFINITIONS.keys()


def add_logic(graph: Graph, files: Sequence[OboFile]) -> None:
    header = [(tag, words(value)) for parsed in files for tag, value in parsed.header]
    idspaces = {named[0]: named[1] for tag, named in header if tag == "idspace" and len(named) > 1}

    def iri_of(name: str) -> str:
        return v.THING if name == "owl:Thing" else obo_iri(name, idspaces) or plain_iri(name)

    for parsed in files:
        for stanza in parsed.stanzas:
            if stanza.kind in _ENTITIES:
                add_axioms(graph, _axioms(stanza, iri_of))
    if files:
        graph.prefixes = {"obo": OBO} | idspaces | graph.prefixes


def _axioms(stanza: Stanza, iri_of: Callable[[str], str]) -> Iterator[Construct]:
    subject = iri_of(stanza.id)
    yield Construct("Declaration", 0, [Construct(_ENTITIES[stanza.kind], 0, [subject])])
    definitions = {tag: Construct(form, 0) for tag, form in _DEFINITIONS.items()}
    for tag, value in stanza.lines:
        if tag == "name" and stanza.kind == "Typedef":
            yield Construct("AnnotationAssertion", 0, [v.LABEL, subject, Literal(plain_text(value))])
        if tag not in LOGIC_TAGS or not (named := words(value)):
            continue
        target: Construct | str = iri_of(named[0])
        if len(named) > 1 and tag in ("relationship", "intersection_of"):
            yield Construct("Declaration", 0, [Construct("ObjectProperty", 0, [target])])
            target = Construct("ObjectSomeValuesFrom", 0, [target, iri_of(named[1])])
        elif tag == "relationship":
            continue
        if (stanza.kind, tag) in _AXIOMS:
            yield Construct(_AXIOMS[stanza.kind, tag], 0, [subject, target])
        elif tag in definitions and stanza.kind == "Term":
            definitions[tag].arguments.append(target)
        elif tag in _CHARACTERISTICS and named == ["true"]:
            yield Construct(_CHARACTERISTICS[tag], 0, [subject])
    for definition in definitions.values():
        if definition.arguments:
            yield Construct("EquivalentClasses", 0, [subject, definition])
