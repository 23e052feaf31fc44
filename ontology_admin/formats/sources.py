"""Recognises each file's format by its content, and parses it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import orjson

from core import limits
from core.errors import InputError
from core.files import decode, opening_text, unpack
from core.tables.sheets import SPREADSHEET_STARTS
lazy from core.tables import Table

from .obo.graphs import parse_obo_graphs
from .obo.syntax import OboFile, parse_obo
from .rdf import guards, owl_mapping, owl_syntax, parsing
from .rdf import vocabulary as v
from .rdf.graph import Graph
from .tabular.concepts import open_table
from .tabular.paths import Entry, looks_like_paths, path_entries

Files = Sequence[tuple[str, bytes]]

_XML = re.compile(r"\s*<(?:\?xml|!|[\w.:-]+\s|(?i:html)>)")
_COMMENTS = re.compile(r"(?:\s+|(?:#|//|```)[^\r\n]*)*+")
_JSON = re.compile(r'(?:\[\s*)?\{\s*["}]')
_JSON_LINES = re.compile(r"\{.*\}\s*\{")
_FUNCTIONAL = re.compile(r"(?:Prefix|Ontology)\s*\(")
_MANCHESTER = re.compile(r"(?:Prefix|Ontology|Class):\s")
_NODE = r"(?:<[^<>\r\n]*>|_:[^\s<]+)"
_N_TRIPLES = re.compile(rf'{_NODE}[ \t]*<[^<>\r\n]*>[ \t]*(?:{_NODE}|".*"[^\s"]*)[ \t]*\.')
_TURTLE = re.compile(
    rf"@(?:prefix|base)\b|(?i:prefix\s+\S*:\s*<|base\s+<)|(?:{_NODE}|\[(?:\s*+\])?|\w*:\w+)\s+(?:a\s|<|\w*:\w)"
)
_OBO = re.compile(r"(?:^|[\r\n])[ \t]*(?:format-version:|\[(?i:Term|Typedef|Instance)\]\s)")
_HEAD_CHARACTERS = 200_000


@dataclass(slots=True)
class Sources:
    """Parsed files by family. All RDF and OWL files share one graph."""

    formats: list[str] = field(default_factory=list)
    graph: Graph = field(default_factory=Graph)
    obo: list[OboFile] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    paths: list[tuple[str, list[Entry]]] = field(default_factory=list)


def parse_sources(files: Files) -> Sources:
    sources = Sources()
    for name, data in files:
        sources.formats.append(_parse(sources, name, unpack(name, data)[1]))
    return sources


def _parse(sources: Sources, name: str, data: bytes) -> str:
    """Adds one file, and returns the name of its format."""
    if not data or data.isspace():
        raise InputError(f"{name} is empty.")
    if data.startswith(b"%PDF"):
        raise InputError(f"{name} is a PDF document, not an ontology.")
    if data.startswith(SPREADSHEET_STARTS):
        return _parse_table(sources, name, data)
    if _XML.match(opening_text(data)):  # XML declares its own encoding
        return _parse_xml(sources.graph, name, data)
    text = decode(name, data)
    start = comments.end() if (comments := _COMMENTS.match(text)) else 0
    head = text[start : start + _HEAD_CHARACTERS]
    if _JSON.match(head):
        return _parse_json(sources, name, text, start)
    if _FUNCTIONAL.match(head):
        owl_mapping.add_ontology(sources.graph, name, owl_syntax.parse_functional(name, text, sources.graph))
        return "OWL functional syntax"
    if _MANCHESTER.match(head):
        raise InputError(f"{name} is in Manchester syntax, which is not read. Save it as RDF/XML or Turtle.")
    if _N_TRIPLES.match(head) or _TURTLE.match(head):
        syntax = "N-Triples" if _N_TRIPLES.match(head) else "Turtle"
        guards.check_turtle(name, text)
        parsing.add_rdf(sources.graph, name, text, syntax)
        return syntax
    if _OBO.search(head):
        sources.obo.append(parse_obo(name, text))
        return "OBO"
    if looks_like_paths(head):
        sources.paths.append((name, path_entries(text.splitlines())))
        return "List of paths"
    return _parse_table(sources, name, data)


def _parse_table(sources: Sources, name: str, data: bytes) -> str:
    sources.tables.append(open_table(name, data))
    return "Table"


def _parse_xml(graph: Graph, name: str, data: bytes) -> str:
    if re.search(rb"<(?:!doctype\s+)?html[\s>]", data[:200], re.IGNORECASE):
        raise InputError(f"{name} is a web page, not an ontology. Download the raw file instead.")
    root = parsing.parse_xml(name, data)
    xml = parsing.checked_xml(name, root)
    if root.tag == f"{{{v.OWL}}}Ontology" and f"{{{v.RDF}}}about" not in root.attrib:
        owl_mapping.add_ontology(graph, name, owl_syntax.parse_owl_xml(name, root, graph))
        return "OWL/XML"
    if v.RDF not in root.nsmap.values():
        raise InputError(f"{name} is XML, but its top element <{root.tag}> is neither RDF/XML nor OWL/XML.")
    parsing.add_rdf_xml(graph, name, root, xml)
    return "RDF/XML"


def _parse_json(sources: Sources, name: str, text: str, start: int) -> str:
    try:
        document = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if _JSON_LINES.match(text, start):
            return _parse_table(sources, name, text.encode())
        if "depth limit" in error.msg:
            guards.check_nesting(name, error.lineno, limits.NESTING + 1)
        if text[:start].strip():
            raise InputError(
                f"{name}, line 1: JSON allows no comment or ``` around it. Remove that."
            ) from None
        raise InputError(f"{name}, line {error.lineno}: this is not valid JSON: {error.msg}.") from None
    if isinstance(document, dict) and ("graphs" in document or {"nodes", "edges"} <= document.keys()):
        sources.obo.append(parse_obo_graphs(name, document))
        return "OBO Graphs JSON"
    if not re.search(r'"@(?:context|id|graph)"', text):
        raise InputError(f"{name} is JSON, but neither JSON-LD nor OBO Graphs.")
    guards.check_json(name, document)
    if '"@context"' in text or "\\u00" in text:  # a key may also be spelt with escapes
        guards.try_parsing(name, text, "jsonld", "The terms of its @context expand to too much.")
    parsing.add_rdf(sources.graph, name, text, "JSON-LD")
    return "JSON-LD"
