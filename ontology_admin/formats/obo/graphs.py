"""Reads OBO Graphs JSON as the OBO stanzas that say the same."""

import re
from collections.abc import Iterator
from typing import Any

from core.errors import InputError

from ..ids import OBO, obo_id
from .syntax import Line, OboFile, Stanza, escape_id, escape_text, quote

_KINDS = {"CLASS": "Term", "INDIVIDUAL": "Instance", "PROPERTY": "Typedef"}
_EDGE_TAGS = {"is_a": "is_a", "subClassOf": "is_a", "subPropertyOf": "is_a", "type": "instance_of"}
_ID_PROPERTIES = {"IAO_0100001": "replaced_by", "hasAlternativeId": "alt_id", "consider": "consider"}
_LOCAL_IRI = re.compile(re.escape(OBO) + r"[\w./-]+#(\w+)")
_THING = "http://www.w3.org/2002/07/owl#Thing"


def parse_obo_graphs(name: str, document: Any) -> OboFile:
    parsed = OboFile([("format-version", "1.4")])
    stanzas: dict[str, Stanza] = {}
    place = "graphs"
    try:
        for graph in document.get("graphs") or [document]:
            place = "the graph's id and meta"
            parsed.header += _header(graph)
            for section, add in _SECTIONS.items():
                for number, entry in enumerate(graph.get(section) or (), 1):
                    place = f"entry {number} of “{section}”"
                    add(stanzas, entry)
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else "a value has the wrong type"
        raise InputError(f"{name}, {place}: this is not valid OBO Graphs JSON: {cause}.") from None
    parsed.stanzas = [stanza for stanza in stanzas.values() if stanza.id and stanza.kind]
    return parsed


def _short(iri: str) -> str:
    return obo_id(iri.replace("\0", ""))


def _relation(iri: str) -> str:
    return match[1] if (match := _LOCAL_IRI.fullmatch(iri)) else _short(iri)


def _header(graph: Any) -> Iterator[Line]:
    if graph.get("id"):
        yield "ontology", escape_text(re.sub(r"\.(owl|json)$", "", graph["id"].removeprefix(OBO)))
    for entry in (graph.get("meta") or {}).get("basicPropertyValues") or ():
        yield _property_value(entry)


def _property_value(entry: Any) -> Line:
    value = str(entry.get("val", "")).replace("\0", "")
    if tag := _ID_PROPERTIES.get(re.split("[#/]", entry["pred"])[-1]):
        return tag, escape_id(_short(value))
    return "property_value", f"{escape_id(_short(entry['pred']))} {quote(value)} xsd:string"


def _add_node(stanzas: dict[str, Stanza], node: Any) -> None:
    if node["id"] == _THING:
        return
    kind = _KINDS.get(node.get("type"), "")  # an untyped node is a term only if an edge makes it one
    named = _relation(node["id"]) if kind == "Typedef" else _short(node["id"])
    stanza = stanzas.setdefault(_short(node["id"]), Stanza(kind, named))
    stanza.lines += [(tag, value.replace("\0", "")) for tag, value in _node_lines(node)]


def _node_lines(node: Any) -> Iterator[Line]:
    meta = node.get("meta") or {}
    if node.get("lbl"):
        yield "name", escape_text(node["lbl"])
    if (definition := meta.get("definition")) and definition.get("val"):
        yield "def", f"{quote(definition['val'])} {_references(definition)}"
    if meta.get("comments"):
        yield "comment", escape_text(" ".join(meta["comments"]))
    for synonym in meta.get("synonyms") or ():
        scope = re.search("Exact|Narrow|Broad", synonym.get("pred", ""))
        yield (
            "synonym",
            f"{quote(synonym['val'])} {scope[0].upper() if scope else 'RELATED'} {_references(synonym)}",
        )
    for reference in meta.get("xrefs") or ():
        yield "xref", escape_id(reference["val"])
    yield from map(_property_value, meta.get("basicPropertyValues") or ())
    if meta.get("deprecated") in (True, "true"):
        yield "is_obsolete", "true"


def _references(entry: Any) -> str:
    return "[" + ", ".join(escape_id(reference) for reference in entry.get("xrefs") or () if reference) + "]"


def _stanza(stanzas: dict[str, Stanza], iri: str) -> Stanza:
    stanza = stanzas.setdefault(_short(iri), Stanza("", _short(iri)))
    stanza.kind = stanza.kind or "Term"
    return stanza


def _add_edge(stanzas: dict[str, Stanza], edge: Any) -> None:
    if _THING in (edge["sub"], edge["obj"]):
        return
    stanza = _stanza(stanzas, edge["sub"])
    target = escape_id(_relation(edge["obj"]) if stanza.kind == "Typedef" else _short(edge["obj"]))
    if tag := _EDGE_TAGS.get(re.split("[#:]", edge["pred"])[-1]):
        if tag != "instance_of" or stanza.kind == "Instance":
            stanza.lines.append((tag, target))
            if stanza.kind != "Typedef" and _short(edge["obj"]) in stanzas:
                _stanza(stanzas, edge["obj"])
    elif edge["pred"] == "inverseOf":
        stanza.lines.append(("inverse_of", target))
    else:
        stanza.lines.append(("relationship", f"{escape_id(_relation(edge['pred']))} {target}"))


def _add_definition(stanzas: dict[str, Stanza], axiom: Any) -> None:
    parts = [escape_id(_short(genus)) for genus in axiom.get("genusIds") or ()]
    for restriction in filter(None, axiom.get("restrictions") or ()):
        parts.append(
            f"{escape_id(_relation(restriction['propertyId']))} {escape_id(_short(restriction['fillerId']))}"
        )
    _stanza(stanzas, axiom["definedClassId"]).lines += [("intersection_of", part) for part in parts]


def _add_equivalence(stanzas: dict[str, Stanza], group: Any) -> None:
    known = [concept_id for concept_id in map(_short, group["nodeIds"]) if concept_id in stanzas]
    for other in known[1:]:
        stanzas[known[0]].lines.append(("equivalent_to", escape_id(other)))


_SECTIONS = {
    "nodes": _add_node,
    "edges": _add_edge,
    "logicalDefinitionAxioms": _add_definition,
    "equivalentNodesSets": _add_equivalence,
}
