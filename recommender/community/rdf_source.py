"""Reads publications, people and relations from RDF, with the meaning that the user gave each property."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from typing import Any

from core import limits
from core.errors import InputError
from core.tables import fold_header
from ontology_admin.formats.ids import plain_id
from ontology_admin.formats.labels import local_name
from ontology_admin.formats.rdf import vocabulary as v
from ontology_admin.formats.rdf.graph import Graph, Literal, Term, is_blank, is_named
from ontology_admin.formats.sources import parse_sources
from ontology_admin.formats.wording import counted, examples

from .facts import Facts, Publication, checked_weight, year_in

ROLES = {
    "": "Not used",
    "author": "Author (publication → person)",
    "wrote": "Author of (person → publication)",
    "topic": "Topic",
    "year": "Year or date",
    "name": "Name or title",
    "relation": "Relation",
}
_USUAL_NAMES = {
    "author": "author authors authorlist hasauthor creator maker authoredby writtenby",
    "wrote": "made wrote authorof isauthorof authored publications haspublication",
    "topic": "topic subject about primarytopic hastopic theme keywords hassubjectarea",
    "year": "year date issued datepublished yearofpublication publicationyear hasdate",
    "name": "name label title preflabel fullname hastitle",
    "relation": "knows member memberof hasmember supervises supervisor supervisedby hassupervisor advisor "
    "currentproject pastproject workson project hasprojectmember affiliation worksfor colleague attended",
}
_GUESSES = {name: role for role, names in _USUAL_NAMES.items() for name in names.split()}
_CONTAINED = re.compile(re.escape(v.RDF) + r"_\d+")

Choices = Mapping[str, Mapping[str, Any]]  # property: {"role", "weight"}


def parse_graph(name: str, data: bytes) -> Graph:
    graph = parse_sources([(name, data)]).graph
    if not graph.about:
        raise InputError(f"{name} has no RDF statements. Give Turtle, RDF/XML, N-Triples or JSON-LD.")
    return graph


def survey(graph: Graph) -> list[dict[str, Any]]:
    """Every property, commonest first, with its count, two examples and a guess at its role."""
    counts: Counter[str] = Counter()
    shown: dict[str, list[str]] = defaultdict(list)
    for subject, predicate, value in graph:
        if predicate not in (v.FIRST, v.REST) and not _CONTAINED.fullmatch(predicate):
            counts[predicate] += 1
            if counts[predicate] <= 2:
                values = ", ".join(map(_brief, unpacked(graph, value)[:3]))
                shown[predicate].append(f"{_brief(subject)} → {values}")
    if len(counts) > limits.SOURCE_PROPERTIES:
        raise InputError(
            f"The file uses {len(counts):,} properties; the limit is {limits.SOURCE_PROPERTIES:,}."
        )
    return [
        {
            "property": predicate,
            "label": _prefixed(graph, predicate),
            "count": count,
            "examples": shown[predicate],
            "role": _GUESSES.get(fold_header(local_name(predicate)), ""),
            "weight": 1.0,
        }
        for predicate, count in counts.most_common()
    ]


def _brief(term: Term) -> str:
    text = f"“{term.text[:60]}”" if isinstance(term, Literal) else local_name(term)[:60]
    return "[…]" if is_blank(term) else text.replace("\0", "")


def _prefixed(graph: Graph, iri: str) -> str:
    name = local_name(iri)
    prefixes = [*graph.prefixes.items(), *v.USUAL_PREFIXES.items()]
    return next((f"{prefix}:{name}" for prefix, start in prefixes if start + name == iri), name)


def unpacked(graph: Graph, value: Term) -> list[Term]:
    """The members of a list, Seq or Bag, as authors often come, or else the value itself."""
    said = graph.about.get(value, {}) if isinstance(value, str) else {}
    if v.FIRST in said or value == v.NIL:
        return graph.members(value)
    if v.RDF + "_1" in said:
        return [*values for key, values in said.items() if _CONTAINED.fullmatch(key)]
    return [value]


def _text(term: Term) -> str:
    return term.text.replace("\0", "").strip() if isinstance(term, Literal) else plain_id(term)


def _namespace(node: Term) -> str:
    return _text(node).removesuffix(local_name(_text(node)))


class _Reader:
    def __init__(self, graph: Graph, choices: Choices, source: str) -> None:
        self.graph, self.source = graph, source
        self.weights = {key: checked_weight(each.get("weight", 1), key) for key, each in choices.items()}
        self.by_role: dict[str, list[tuple[str, str, Term]]] = defaultdict(list)
        count = 0  # many statements can share one long list
        for subject, predicate, value in graph:
            if role := choices.get(predicate, {}).get("role"):
                values = list(filter(_text, unpacked(graph, value)))
                if (count := count + len(values)) > limits.LINKS:
                    raise InputError(f"The file states more than the limit of {limits.LINKS:,} facts.")
                self.by_role[role] += [(subject, predicate, each) for each in values]
        self.names: dict[Term, str] = {
            subject: _text(name) for subject, name in reversed(list(self.pairs("name")))
        }

    def pairs(self, role: str) -> Iterator[tuple[str, Term]]:
        return ((subject, value) for subject, _, value in self.by_role[role])

    def people(self, authors: set[Term], known: Container[str]) -> set[Term]:
        """Authors, whatever has an author's type or the type Person, and people whom OBUM knows."""
        kinds = {*self.graph.objects(author, v.TYPE) for author in authors}
        kinds -= {v.INDIVIDUAL, v.THING}
        related = {*pair for pair in self.pairs("relation")}
        people = authors | {
            node
            for node in related
            if _text(node) in known
            or any(
                kind in kinds or local_name(_text(kind)) == "Person"
                for kind in self.graph.objects(node, v.TYPE)
            )
        }
        # A local name alone may as well be a project's number, unless the node stands among people.
        spaces = {_namespace(node) for node in people if is_named(node)}
        untyped = (node for node in related if is_named(node) and not self.graph.objects(node, v.TYPE))
        return people | {
            node for node in untyped if local_name(_text(node)) in known and _namespace(node) in spaces
        }

    def person_ids(
        self, people: set[Term], known: Container[str], taken: Mapping[str, str]
    ) -> dict[Term, str]:
        """The IRI, local name or name under which OBUM knows each; for a stranger, a free short id."""
        spellings = {
            node: [_text(node), local_name(_text(node))] if is_named(node) else [] for node in people
        }
        uses = Counter(text for node in people for text in {*spellings[node], self.names.get(node, "")})
        earlier: dict[Term, str] = {iri: ident for ident, iri in taken.items()}
        ids = {}
        for node, own in spellings.items():
            name = self.names.get(node, "")
            free = [text for text in (*own, name) if text and uses[text] == 1 and not (own and text in taken)]
            short = [text for text in own[1:] if text in free] if own else [name] * bool(name)
            ids[node] = next((text for text in free if text in known), short[0] if short else self.id(node))
        return ids | {node: earlier[node] for node in people if node in earlier}

    def id(self, node: Term) -> str:
        return f"{self.source}{node}" if is_blank(node) else _text(node)

    def publications(self, authors: Mapping[Term, list[str]], notes: list[str]) -> list[Publication]:
        found = {
            node: Publication(self.id(node), list(dict.fromkeys(ids)), {}, title=self.names.get(node, ""))
            for node, ids in authors.items()
        }
        for node, topic in self.pairs("topic"):
            if node in found:
                found[node].topics[self.names.get(topic, "") if is_blank(topic) else _text(topic)] = 1.0
        unreadable: dict[str, None] = {}
        for node, date in self.pairs("year"):
            if node in found and (year := year_in(_text(date))):
                found[node].year = min(year, found[node].year or year)
            elif node in found:
                unreadable[_brief(date)] = None
        if unreadable:
            notes.append(
                f"No year can be read in {counted(len(unreadable), 'date')}: {examples(unreadable)}."
            )
        return list(found.values())


def read_rdf(
    graph: Graph,
    choices: Choices,
    known: Container[str] = (),
    source: str = "",
    taken: Mapping[str, str] | None = None,
) -> Facts:
    """`known` holds the ids of people already here, and `taken` the IRI for each id that other files use.

    `source` keeps the blank nodes of different files apart.
    """
    reader = _Reader(graph, choices, source)
    written: list[tuple[Term, Term]] = list(reader.pairs("author"))
    written += [(work, person) for person, work in reader.pairs("wrote")]
    if not written and not reader.by_role["relation"]:
        raise InputError("No property is chosen as the author or as a relation. Choose at least one.")
    ids = reader.person_ids(reader.people({person for _, person in written}, known), known, taken or {})
    authors: dict[Term, list[str]] = defaultdict(list)
    for work, person in written:
        authors[work].append(ids[person])

    def id_of(node: Term) -> str:
        return ids.get(node) or reader.id(node)

    facts = Facts(people=sorted(set(ids.values())))
    facts.publications = reader.publications(authors, facts.notes)
    facts.relations = [
        (id_of(subject), local_name(predicate), id_of(value), reader.weights[predicate], None)
        for subject, predicate, value in reader.by_role["relation"]
    ]
    facts.names = {id_of(node): name for node, name in reader.names.items() if node not in authors}
    facts.iris = {ident: node for node, ident in ids.items() if is_named(node)}
    return facts
