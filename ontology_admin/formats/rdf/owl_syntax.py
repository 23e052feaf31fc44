"""Parses OWL/XML and OWL functional syntax, which spell the same tree of constructs."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

from core.errors import InputError

from ..ids import PLAIN_IDS
from . import vocabulary as v
from .graph import Graph, Literal, Term
from .guards import check_namespace, check_nesting

_TOKEN = re.compile(
    r"""(?:\s+|\#[^\r\n]*)*+(?:
        (?P<open>[A-Za-z]*+)\s*+\( | (?P<close>\)) | <(?P<iri>[^<>\n]*)>
      | "(?P<text>(?:[^"\\]++|\\.)*+)"(?:@(?P<language>[\w-]+)|\s*\^\^\s*(?P<datatype><[^<>\n]*>|[^\s()]+))?
      | (?P<word>[^\s()<>"=]+)(?:\s*=)? | (?P<stray>.)
    )""",
    re.VERBOSE | re.DOTALL,
)
ENTITIES = {
    "Class": v.CLASS,
    "Datatype": v.RDFS + "Datatype",
    "ObjectProperty": v.OWL + "ObjectProperty",
    "DataProperty": v.OWL + "DatatypeProperty",
    "AnnotationProperty": v.OWL + "AnnotationProperty",
    "NamedIndividual": v.INDIVIDUAL,
}


@dataclass(slots=True)
class Construct:
    """`name(arguments…)`, as functional syntax writes it. A bare bracket has the name ""."""

    name: str
    line: int
    arguments: list[Construct | Term] = field(default_factory=list)


class _Names:
    """Expands the abbreviations of one file."""

    def __init__(self, file_name: str, graph: Graph) -> None:
        self.file_name = file_name
        self.graph = graph
        self.prefixes = dict(v.STANDARD_PREFIXES)
        self.blanks: dict[str, str] = defaultdict(graph.blank)

    def declare(self, prefix: str, iri: str) -> None:
        check_namespace(self.file_name, len(iri))
        self.prefixes[prefix] = iri
        self.graph.prefixes.setdefault(prefix, iri)

    def expand(self, word: str, line: int) -> str:
        prefix, colon, local = word.partition(":") if ":" in word else ("", "", word)
        if prefix == "_":
            return self.blanks[local]
        if prefix not in self.prefixes:
            cause = (
                f"the prefix of “{word[:60]}” is not declared" if colon else f"“{word[:60]}” is not an IRI"
            )
            raise InputError(f"{self.file_name}, line {line}: {cause}.")
        return self.prefixes[prefix] + local


def _literal(text: str, language: str, datatype: str) -> Literal:
    plain = language or datatype in (v.XSD + "string", v.RDF + "PlainLiteral")
    return Literal(text, language, "" if plain else datatype)


def _number(digits: str) -> Literal:
    return Literal(digits, "", v.XSD + "nonNegativeInteger")


def parse_functional(name: str, text: str, graph: Graph) -> Construct:
    """The Ontology construct of a file in functional syntax."""
    names, stack = _Names(name, graph), [Construct("", 1)]
    text, line, position = text.replace("\0", ""), 1, 0
    for token in _TOKEN.finditer(text + "\n)"):  # the added bracket closes the file itself
        line += text.count("\n", position, token.end())
        position = token.end()
        if token["open"] is not None:
            stack.append(Construct(token["open"], line))
            check_nesting(name, line, len(stack) - 1)
        elif token["stray"] or (token["close"] and len(stack) == 1 and position <= len(text)):
            raise InputError(f"{name}, line {line}: unexpected “{token[0][-1]}”.")
        elif not token["close"]:
            is_prefix = stack[-1].name == "Prefix" and token["word"]
            stack[-1].arguments.append(token["word"] if is_prefix else _token_term(token, names, line))
        elif position > len(text):
            break
        elif (closed := stack.pop()).name == "Prefix" and len(closed.arguments) == 2:
            names.declare(str(closed.arguments[0]).removesuffix(":"), str(closed.arguments[1]))
        else:
            stack[-1].arguments.append(closed)
    if len(stack) > 1:
        raise InputError(f"{name}, line {stack[-1].line}: “{stack[-1].name[:60]}(” is never closed.")
    match stack[0].arguments:
        case [Construct("Ontology") as ontology]:
            return ontology
    raise InputError(f"{name}: after the prefixes there must be exactly one “Ontology(…)”.")


def _token_term(token: re.Match[str], names: _Names, line: int) -> Term:
    if token["iri"] is not None:
        return token["iri"]
    if word := token["word"]:
        return _number(word) if word.isdigit() else names.expand(word, line)
    datatype = token["datatype"] or "<>"
    datatype = datatype[1:-1] if datatype.startswith("<") else names.expand(datatype, line)
    return _literal(re.sub(r'\\(["\\])', r"\1", token["text"]), token["language"] or "", datatype)


def parse_owl_xml(name: str, root: Any, graph: Graph) -> Construct:
    """The Ontology construct of a parsed OWL/XML document."""
    names = _Names(name, graph)
    for prefix in root.iterchildren("{*}Prefix"):
        names.declare(prefix.get("name", ""), prefix.get("IRI", ""))
    base = root.base or root.get("ontologyIRI") or PLAIN_IDS
    check_namespace(name, len(base))

    def absolute(iri: str) -> str:
        if iri.startswith("#"):
            return base.partition("#")[0] + iri
        try:
            return iri if ":" in iri else urljoin(base, iri)
        except ValueError:
            raise InputError(f"{name}: “{iri[:60]}” cannot be joined to the base “{base}”.") from None

    def named(element: Any) -> str:
        short = element.get("abbreviatedIRI")
        return names.expand(short, element.sourceline) if short else absolute(element.get("IRI", ""))

    def convert(element: Any, depth: int = 2, declared: bool = False) -> Construct | Term:
        tag, text = element.tag.rpartition("}")[2], element.text or ""
        if tag == "Variable" or (declared and tag in ENTITIES):
            return Construct(tag, element.sourceline, [named(element)])
        if tag in ENTITIES:
            return named(element)
        match tag:
            case "IRI":
                return absolute(text.strip())
            case "AbbreviatedIRI":
                return names.expand(text.strip(), element.sourceline)
            case "AnonymousIndividual":
                return names.blanks[element.get("nodeID", "")]
            case "Literal":
                language = element.get("{http://www.w3.org/XML/1998/namespace}lang", "")
                return _literal(text, language, element.get("datatypeIRI", ""))
            case "Import":
                return Construct(tag, element.sourceline, [text.strip()])
        check_nesting(name, element.sourceline, depth)
        arguments = [convert(child, depth + 1, tag == "Declaration") for child in element]
        if count := element.get("cardinality"):
            arguments.insert(0, _number(count))
        if iri := element.get("facet") or element.get("IRI"):
            arguments.insert(0, iri)
        return Construct(tag, element.sourceline, arguments)

    header = [root.get(key) for key in ("ontologyIRI", "versionIRI") if root.get(key)]
    axioms = [convert(child) for child in root if not child.tag.endswith("}Prefix")]
    return Construct("Ontology", root.sourceline, header + axioms)
