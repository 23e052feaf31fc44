"""Parses RDF/XML, Turtle, N-Triples and JSON-LD. Nothing that a file names is ever opened."""

from collections import defaultdict
from typing import Any

lazy import pyoxigraph as ox
lazy from lxml import etree

from core import limits
from core.errors import InputError

from ..ids import PLAIN_IDS
from . import guards
from . import vocabulary as v
from .graph import Graph, Literal, Term

_TEXT_TYPES = {v.XSD + "string", v.RDF + "langString", v.RDF + "dirLangString"}


def parse_xml(name: str, data: bytes) -> Any:
    """The root element, in any encoding, with the file's own entities expanded."""
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, huge_tree=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "amplification" in error.msg or "entity reference loop" in error.msg:
            raise InputError(
                f"{name}: its XML entities expand to far more text than the file holds."
            ) from None
        if "Excessive depth" in error.msg:
            raise InputError(
                f"{name}, line {error.lineno}: XML is nested past the limit of {limits.XML_NESTING:,}."
            ) from None
        raise InputError(f"{name}: the XML cannot be read: {error.msg}.") from None


def checked_xml(name: str, root: Any) -> bytes:
    """The document in UTF-8 and without entities."""
    xml: bytes = etree.tostring(root, encoding="utf-8")
    guards.check_xml(name, xml)
    return xml


def add_rdf_xml(graph: Graph, name: str, root: Any, xml: bytes) -> None:
    graph.prefixes = {prefix or "": iri for prefix, iri in root.nsmap.items()} | graph.prefixes
    add_rdf(graph, name, xml, "RDF/XML")


def add_rdf(graph: Graph, name: str, content: bytes | str, syntax: str) -> None:
    """Adds the statements of one file, from all its named graphs."""
    formats = {"RDF/XML": ox.RdfFormat.RDF_XML, "JSON-LD": ox.RdfFormat.JSON_LD}
    blanks: dict[str, str] = defaultdict(graph.blank)

    def plain(term: Any) -> Term:
        if isinstance(term, ox.NamedNode):
            return term.value.replace("\0", "%00")
        if isinstance(term, ox.BlankNode):
            return blanks[term.value]
        if isinstance(term, ox.Literal):
            datatype = term.datatype.value
            return Literal(term.value, term.language or "", "" if datatype in _TEXT_TYPES else datatype)
        raise InputError(f"{name}: it quotes a statement; RDF 1.2 triple terms are not supported.")

    parser = ox.parse(content, formats.get(syntax, ox.RdfFormat.TURTLE), base_iri=PLAIN_IDS, lenient=True)
    previous, subject = None, ""
    try:
        for quad in parser:
            if (node := quad.subject) != previous:
                previous, subject = node, str(plain(node))
            if len(predicate := quad.predicate.value) > limits.IRI_LENGTH or len(subject) > limits.IRI_LENGTH:
                raise guards.long_iri(name, max(subject, predicate, key=len))
            graph.add(subject, predicate, plain(quad.object))
    except SyntaxError as error:
        raise InputError(_explain(name, syntax, error, subject)) from None
    except MemoryError as error:
        if "buffer maximal size" not in str(error):
            raise
        most = limits.TURTLE_TERM_BYTES // limits.MEGABYTE
        raise InputError(f"{name}: a text or IRI is longer than {most} MB. Look for an open quote.") from None
    graph.prefixes = dict(sorted(parser.prefixes.items())) | graph.prefixes


def _explain(name: str, syntax: str, error: SyntaxError, last_subject: str) -> str:
    if "remote context" in error.msg.lower() or "LoadDocumentCallback" in error.msg:
        return f"{name}: its @context is a web address, which is never fetched. Put the context in the file."
    place = (
        f", line {error.lineno}" if error.lineno else f", after {last_subject[:200]}" if last_subject else ""
    )
    cause = error.msg.partition(": ")[2] if error.msg.startswith("Parser error") else error.msg
    return f"{name}{place}: this is not valid {syntax}: {cause[:300]}"
