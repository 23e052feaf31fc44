"""Writes a graph in each RDF syntax."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache, partial
from typing import IO, Any
from urllib.parse import quote

lazy import pyoxigraph as ox

from ..ids import plain_iri
from ..wording import counted, examples
from . import vocabulary as v
from .graph import Graph, Literal, Term
from .json_ld import compact

_PREFIX = re.compile(r"(?!xml)[A-Za-z](?:[\w.-]*[\w-])?")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_XML_NAME_AT_END = re.compile(r"[^\W\d][\w.-]*$")
_EXTENSIONS = {"turtle": "ttl", "rdfxml": "rdf", "ntriples": "nt", "jsonld": "jsonld"}


def serialise(graph: Graph, syntax: str) -> tuple[bytes, list[str]]:
    """The file in "turtle", "rdfxml", "ntriples" or "jsonld", and what had to be changed to fit."""
    repaired: dict[str, None] = {}
    term_of = cache(partial(_term, syntax=syntax, repaired=repaired))

    def fits(predicate: str) -> bool:
        if syntax != "rdfxml" or _XML_NAME_AT_END.search(predicate):
            return True
        repaired[f"statements with the property {predicate} (left out)"] = None
        return False

    prefixes = _prefixes(graph, syntax)
    triples = (ox.Triple(*map(term_of, statement)) for statement in graph if fits(statement[1]))
    content = ox.serialize(
        triples, format=ox.RdfFormat.from_extension(_EXTENSIONS[syntax]), prefixes=prefixes
    )
    assert content is not None
    if syntax == "jsonld":
        content = compact(content, prefixes)
    if syntax == "rdfxml":
        content = content.replace(b"\r", b"&#13;")  # XML parsers turn a bare one into a line feed
    note = (
        f"{counted(len(repaired), 'value')} that this syntax cannot hold had to change: {examples(repaired)}."
    )
    return content if content.endswith(b"\n") else content + b"\n", [note] if repaired else []


def stream(
    output: IO[bytes], statements: Iterable[tuple[str, str, Term]], syntax: str, prefixes: dict[str, str]
) -> None:
    """Like `serialise`, for more statements than memory holds. JSON-LD is not compacted."""

    @lru_cache(10_000)
    def term_of(term: Term) -> Any:
        if syntax == "rdfxml" and isinstance(term, Literal):
            term = term._replace(text=term.text.replace("\r", "\n"))  # as an XML parser would
        return _term(term, syntax, {})

    triples = (ox.Triple(*map(term_of, statement)) for statement in statements)
    ox.serialize(triples, output, ox.RdfFormat.from_extension(_EXTENSIONS[syntax]), prefixes=prefixes)


def _term(term: Term, syntax: str, repaired: dict[str, None]) -> Any:
    if isinstance(term, str):
        return ox.BlankNode(term[2:]) if term.startswith("_:") else _named_node(term, repaired)
    text = _NOT_XML.sub(" ", term.text) if syntax == "rdfxml" else term.text
    if text != term.text:
        repaired[f"a control character in “{text[:30]}”"] = None
    if term.datatype:
        return ox.Literal(text, datatype=_named_node(term.datatype, repaired))
    return _tagged(Literal(text, term.language), repaired)


def _named_node(iri: str, repaired: dict[str, None]) -> Any:
    try:
        return ox.NamedNode(iri)
    except ValueError:
        repaired[iri] = None
    try:
        return ox.NamedNode(quote(iri, safe="%/:#?=&@!$'()*+,;"))
    except ValueError:
        return ox.NamedNode(plain_iri(quote(iri, safe="")))


def _tagged(literal: Literal, repaired: dict[str, None]) -> Any:
    try:
        return ox.Literal(literal.text, language=literal.language.replace("_", "-") or None)
    except ValueError:
        repaired[f"the language tag {literal.language}"] = None
        return ox.Literal(literal.text, language="und")


def _prefixes(graph: Graph, syntax: str) -> dict[str, str]:
    """The source's prefixes that the syntax allows, and the usual ones that are needed."""
    predicates = {*said for said in graph.about.values()}
    usual = {
        prefix: iri
        for prefix, iri in v.USUAL_PREFIXES.items()
        if iri not in graph.prefixes.values()
        and (prefix in v.STANDARD_PREFIXES or any(predicate.startswith(iri) for predicate in predicates))
    }
    return {
        prefix: iri
        for prefix, iri in (usual | graph.prefixes).items()
        if (_PREFIX.fullmatch(prefix) or (not prefix and syntax != "jsonld"))
        and _named_node(iri, {}).value == iri
        and (syntax != "jsonld" or iri.endswith(("#", "/", ":")))
    }
