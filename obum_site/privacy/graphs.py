"""Taking people out of an RDF graph, and leaving the rest as it was."""

import re
from collections.abc import Collection, Iterator, Mapping

from ontology_admin.formats.ids import plain_id
from ontology_admin.formats.labels import local_name
from ontology_admin.formats.rdf import vocabulary as v
from ontology_admin.formats.rdf.graph import Graph, Literal, Term, is_blank
from recommender.community.rdf_source import unpacked

_NUMBERED = re.compile(re.escape(v.RDF) + r"_\d+")
_DETAILS = ("Address", "Account", "Point", "Seq", "Bag")  # how the names of types of details end
PERSONAL_ROLES = ("author", "relation")

Roles = Mapping[str, str]  # by property


def terms_for(graph: Graph, idents: Collection[str], iris: Collection[str], roles: Roles) -> set[str]:
    """The nodes that a reading took for these people, and those that another choice of roles would."""
    authors = {*unpacked(graph, value) for _, _, value in _with_role(graph, roles, ["author"])}
    nodes = {*graph.about, *(value for _, _, value in graph if isinstance(value, str))}
    found = nodes.intersection(iris)
    for node in nodes:
        if (node in authors or "Person" in _kinds(graph, node)) and _is_called(
            graph, node, idents, roles, iris
        ):
            found.add(node)
    return found


def remove(graph: Graph, nodes: set[str], idents: Collection[str], roles: Roles) -> bool:
    """Also the blank nodes that only they lead to, and their ids where an author is plain text."""
    before = sum(1 for _ in graph)

    def is_theirs(value: Term) -> bool:
        return value.text.strip() in idents if isinstance(value, Literal) else value in nodes

    for subject, predicate, value in list(graph):
        if predicate in (v.FIRST, v.REST) or _NUMBERED.fullmatch(predicate):
            continue
        test = is_theirs if roles.get(predicate) in PERSONAL_ROLES else nodes.__contains__
        if test(value):
            graph.discard(subject, predicate, value)
        elif len(kept := [one for one in unpacked(graph, value) if not test(one)]) < len(
            unpacked(graph, value)
        ):
            _refill(graph, (subject, predicate, value), kept)
    _drop(graph, nodes)
    return sum(1 for _ in graph) != before


def statements_about(graph: Graph, nodes: set[str], roles: Roles) -> Iterator[tuple[str, str]]:
    """What is said of them in plain text. A link may lead to somebody else."""
    for node in sorted(nodes):
        for predicate, values in graph.about.get(node, {}).items():
            if roles.get(predicate) != "relation":
                for value in values:
                    if isinstance(value, Literal):
                        yield predicate, value.text
                    elif value.startswith(("mailto:", "tel:")):
                        yield predicate, value


def _is_called(graph: Graph, node: str, idents: Collection[str], roles: Roles, iris: Collection[str]) -> bool:
    if not is_blank(node) and plain_id(node) in idents:
        return True
    if iris:  # a namesake under another IRI is somebody else
        return False
    said = graph.about.get(node, {})
    names = [*said[predicate] for predicate in said if roles.get(predicate) == "name"]
    texts = [name.text.strip() for name in names if isinstance(name, Literal)]
    return any(text in idents for text in texts) or (not is_blank(node) and local_name(node) in idents)


def _with_role(graph: Graph, roles: Roles, wanted: Collection[str]) -> Iterator[tuple[str, str, Term]]:
    return (statement for statement in graph if roles.get(statement[1]) in wanted)


def _refill(graph: Graph, statement: tuple[str, str, Term], members: list[Term]) -> None:
    """Give a list or a Seq other members."""
    subject, predicate, head = statement
    assert isinstance(head, str)
    if v.FIRST not in graph.about[head]:
        for place in list(filter(_NUMBERED.fullmatch, graph.about[head])):
            for member in graph.objects(head, place):
                graph.discard(head, place, member)
        for number, member in enumerate(members, 1):
            graph.add(head, f"{v.RDF}_{number}", member)
        if not members:
            graph.discard(*statement)
        return
    graph.discard(*statement)
    graph.add(subject, predicate, graph.add_list(members))
    cell: Term = head
    while isinstance(cell, str) and (said := graph.about.pop(cell, None)):
        cell = next(iter(said.get(v.REST, ())), v.NIL)


def _drop(graph: Graph, nodes: set[str]) -> None:
    while nodes:
        said = [graph.about.pop(node, {}) for node in nodes]
        below = {value for one in said for values in one.values() for value in values if is_blank(value)}
        unused = below.difference(value for _, _, value in graph) if below else below
        # A blank node with a type is a thing of its own, such as a colleague or a paper.
        nodes = {str(node) for node in unused if not _is_a_thing(graph, str(node))}


def _is_a_thing(graph: Graph, node: str) -> bool:
    kinds = _kinds(graph, node)
    return bool(kinds) and not any(kind.endswith(_DETAILS) for kind in kinds)


def _kinds(graph: Graph, node: str) -> set[str]:
    return {local_name(kind) for kind in graph.objects(node, v.TYPE) if isinstance(kind, str)}
