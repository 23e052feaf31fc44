"""Writes OWL 2 constructs as RDF statements, by the W3C mapping."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from core.errors import InputError

from . import vocabulary as v
from .graph import Graph, Literal, Term
from .owl_syntax import ENTITIES, Construct

OWL, RDFS, SWRL = v.OWL, v.RDFS, v.SWRL

# Axioms that relate each argument to the next.
_RELATIONS = {
    "SubClassOf": v.SUBCLASS_OF,
    "EquivalentClasses": v.EQUIVALENT,
    "DatatypeDefinition": v.EQUIVALENT,
    "SameIndividual": v.SAME_AS,
    "InverseObjectProperties": OWL + "inverseOf",
    **{f"Equivalent{kind}Properties": OWL + "equivalentProperty" for kind in ("Object", "Data")},
    **{f"Sub{kind}PropertyOf": RDFS + "subPropertyOf" for kind in ("Object", "Data", "Annotation")},
    **{f"{kind}PropertyDomain": RDFS + "domain" for kind in ("Object", "Data", "Annotation")},
    **{f"{kind}PropertyRange": RDFS + "range" for kind in ("Object", "Data", "Annotation")},
}
# Axioms with a predicate for two arguments, and a type and a list for more.
_DISJOINTNESS = {
    "DisjointClasses": ("disjointWith", "AllDisjointClasses", "members"),
    "DisjointObjectProperties": ("propertyDisjointWith", "AllDisjointProperties", "members"),
    "DisjointDataProperties": ("propertyDisjointWith", "AllDisjointProperties", "members"),
    "DifferentIndividuals": ("differentFrom", "AllDifferent", "distinctMembers"),
}
# Rule atoms: the type, and the predicate of each argument.
_ATOMS = {
    "ClassAtom": ("ClassAtom", "classPredicate", "argument1"),
    "DataRangeAtom": ("DataRangeAtom", "dataRange", "argument1"),
    "ObjectPropertyAtom": ("IndividualPropertyAtom", "propertyPredicate", "argument1", "argument2"),
    "DataPropertyAtom": ("DatavaluedPropertyAtom", "propertyPredicate", "argument1", "argument2"),
    "SameIndividualAtom": ("SameIndividualAtom", "argument1", "argument2"),
    "DifferentIndividualsAtom": ("DifferentIndividualsAtom", "argument1", "argument2"),
}
_CHARACTERISTIC = re.compile(
    r"(Functional|InverseFunctional|Reflexive|Irreflexive|Symmetric|Asymmetric|Transitive)(?:Object|Data)Property"
)
_EXPRESSION = re.compile(r"(Object|Data)(\w+)")


def add_ontology(graph: Graph, name: str, ontology: Construct) -> None:
    mapper = _Mapper(graph)
    iris = [argument for argument in ontology.arguments if isinstance(argument, str)]
    subject = iris[0] if iris else graph.blank()
    graph.add(subject, v.TYPE, v.ONTOLOGY)
    for version in iris[1:2]:
        graph.add(subject, OWL + "versionIRI", version)
    for part in ontology.arguments:
        if not isinstance(part, Construct):
            continue
        try:
            if part.name == "Import":
                graph.add(subject, v.IMPORTS, _node(mapper.term(part.arguments[0])))
            elif part.name == "Annotation":
                mapper.annotate(subject, [part])
            else:
                mapper.axiom(part)
        except ValueError, IndexError:
            raise InputError(
                f"{name}, line {part.line}: “{part.name[:60]}” is no OWL 2 axiom, "
                "or its arguments do not fit it."
            ) from None


def add_axioms(graph: Graph, axioms: Iterable[Construct]) -> None:
    mapper = _Mapper(graph)
    for axiom in axioms:
        mapper.axiom(axiom)


def _node(term: Term) -> str:
    if not isinstance(term, str):
        raise ValueError("a literal where a name is needed")
    return term


def _split(construct: Construct) -> tuple[list[Construct], list[Construct | Term]]:
    """A construct's annotations, and its other arguments."""
    notes = [
        part for part in construct.arguments if isinstance(part, Construct) and part.name == "Annotation"
    ]
    return notes, construct.arguments[len(notes) :]


class _Mapper:
    """Raises ValueError for a construct that is unknown or has the wrong arguments."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def axiom(self, axiom: Construct) -> None:
        notes, arguments = _split(axiom)
        match axiom.name, arguments:
            case "Declaration", [Construct(kind, _, [str(entity)])] if kind in ENTITIES:
                self.state(entity, v.TYPE, ENTITIES[kind], notes)
            case "SubObjectPropertyOf", [Construct("ObjectPropertyChain", _, chain), parent]:
                self.state(self.term(parent), OWL + "propertyChainAxiom", self.list_of(chain), notes)
            case name, [_, _, *_] if name in _RELATIONS:
                for left, right in pairwise(map(self.term, arguments)):
                    self.state(left, _RELATIONS[name], right, notes)
            case name, [left, right] if name in _DISJOINTNESS:
                self.state(self.term(left), OWL + _DISJOINTNESS[name][0], self.term(right), notes)
            case name, _ if name in _DISJOINTNESS:
                _, kind, predicate = _DISJOINTNESS[name]
                self.annotate(self.blank(OWL + kind, {OWL + predicate: self.list_of(arguments)}), notes)
            case name, [subject] if match := _CHARACTERISTIC.fullmatch(name):
                self.state(self.term(subject), v.TYPE, f"{OWL}{match[1]}Property", notes)
            case "DisjointUnion", [subject, *parts]:
                self.state(self.term(subject), OWL + "disjointUnionOf", self.list_of(parts), notes)
            case "HasKey", [subject, *groups]:
                keys = [*_unbracketed(group, "") for group in groups]
                self.state(self.term(subject), OWL + "hasKey", self.list_of(keys), notes)
            case "DLSafeRule", [Construct("Body", _, body), Construct("Head", _, head)]:
                sides: dict[str, Term] = {
                    SWRL + "body": self.list_of(body),
                    SWRL + "head": self.list_of(head),
                }
                self.annotate(self.blank(SWRL + "Imp", sides), notes)
            case _:
                self.assertion(axiom.name, arguments, notes)

    def assertion(self, name: str, arguments: list[Construct | Term], notes: list[Construct]) -> None:
        match name, arguments:
            case "ClassAssertion", [kind, member]:
                self.state(self.term(member), v.TYPE, self.term(kind), notes)
            case "ObjectPropertyAssertion", [
                Construct("ObjectInverseOf", _, [str(predicate)]),
                value,
                subject,
            ]:
                self.state(self.term(subject), predicate, self.term(value), notes)
            case (
                "AnnotationAssertion" | "ObjectPropertyAssertion" | "DataPropertyAssertion",
                [str(predicate), subject, value],
            ):
                self.state(self.term(subject), predicate, self.term(value), notes)
            case "NegativeObjectPropertyAssertion" | "NegativeDataPropertyAssertion", _:
                target = "targetValue" if "Data" in name else "targetIndividual"
                said = self.paired(OWL, ("assertionProperty", "sourceIndividual", target), arguments)
                self.annotate(self.blank(OWL + "NegativePropertyAssertion", said), notes)
            case _:
                raise ValueError(name)

    def term(self, part: Construct | Term) -> Term:
        if not isinstance(part, Construct):
            return part
        match part.name, part.arguments:
            case "ObjectInverseOf", [inverted]:
                return self.blank("", {OWL + "inverseOf": self.term(inverted)})
            case "DatatypeRestriction", [datatype, *limits]:
                flat = [
                    self.term(item) for limit in limits for item in _unbracketed(limit, "FacetRestriction")
                ]
                pairs = zip(flat[::2], flat[1::2], strict=True)
                facets = self.list_of([self.blank("", {_node(facet): value}) for facet, value in pairs])
                said = self.paired(OWL, ("onDatatype", "withRestrictions"), [datatype, facets])
                return self.blank(RDFS + "Datatype", said)
            case "Variable", [str(variable)]:
                self.graph.add(variable, v.TYPE, SWRL + "Variable")
                return variable
            case "BuiltInAtom", [builtin, *rest]:
                said = self.paired(SWRL, ("builtin", "arguments"), [builtin, self.list_of(rest)])
                return self.blank(SWRL + "BuiltinAtom", said)
            case name, arguments if name in _ATOMS:
                return self.blank(SWRL + _ATOMS[name][0], self.paired(SWRL, _ATOMS[name][1:], arguments))
            case name, arguments if match := _EXPRESSION.fullmatch(name):
                return self.expression(match[1] == "Data", match[2], arguments)
        raise ValueError(part.name)

    def expression(self, of_data: bool, form: str, arguments: list[Construct | Term]) -> str:
        kind, predicate = RDFS + "Datatype" if of_data else v.CLASS, form[0].lower() + form[1:]
        if form in ("IntersectionOf", "UnionOf", "OneOf"):
            return self.blank(kind, {OWL + predicate: self.list_of(arguments)})
        if form == "ComplementOf":
            return self.blank(
                kind, self.paired(OWL, ["datatype" + form if of_data else predicate], arguments)
            )
        if form == "HasSelf":
            arguments = [*arguments, Literal("true", "", v.XSD + "boolean")]
        if form in ("SomeValuesFrom", "AllValuesFrom", "HasValue", "HasSelf"):
            predicates = ["onProperty", predicate]
        elif form in ("MinCardinality", "MaxCardinality", "ExactCardinality"):
            qualified = len(arguments) == 3
            count = form.replace("Exact", "").replace("Card", "QualifiedCard" if qualified else "Card")
            predicates = [count[0].lower() + count[1:], "onProperty"]
            predicates += ["onDataRange" if of_data else "onClass"] * qualified
        else:
            raise ValueError(form)
        return self.blank(OWL + "Restriction", self.paired(OWL, predicates, arguments))

    def paired(
        self, namespace: str, names: Sequence[str], parts: Sequence[Construct | Term]
    ) -> dict[str, Term]:
        return {namespace + name: self.term(part) for name, part in zip(names, parts, strict=True)}

    def list_of(self, parts: Sequence[Construct | Term]) -> str:
        return self.graph.add_list(map(self.term, parts))

    def blank(self, kind: str, said: dict[str, Term]) -> str:
        node = self.graph.blank()
        for predicate, value in (({v.TYPE: kind} if kind else {}) | said).items():
            self.graph.add(node, predicate, value)
        return node

    def state(
        self, subject: Term, predicate: str, value: Term, notes: list[Construct], kind: str = "Axiom"
    ) -> None:
        self.graph.add(_node(subject), predicate, value)
        if notes:
            said = {v.ANNOTATED_SOURCE: subject, v.ANNOTATED_PROPERTY: predicate, v.ANNOTATED_TARGET: value}
            self.annotate(self.blank(OWL + kind, said), notes)

    def annotate(self, subject: str, notes: list[Construct]) -> None:
        for note in notes:
            inner, (predicate, value) = _split(note)
            self.state(subject, _node(self.term(predicate)), self.term(value), inner, "Annotation")


def _unbracketed(part: Construct | Term, name: str) -> list[Construct | Term]:
    return part.arguments if isinstance(part, Construct) and part.name == name else [part]
