"""Each reader as a function from bytes to plain values, with a small file that it reads."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import NamedTuple

from core.errors import InputError
from core.tables import write_table
from ontology_admin.formats import read_ontology, write_ontology
from propagation.reading import interpret, open_table, read_feedback, read_items, read_people
from recommender.community import rdf_source
from recommender.community.relations_table import read_relations
from recommender.documents import Unreadable, read_documents
from recommender.documents.logs import read_log
from tests.formats import samples
from tests.formats.test_reading_owl import FUNCTIONAL, OWL_XML
from tests.library.samples import common, squid


def ontology(data):
    document = read_ontology([("file", data)])
    assert all(document.concepts.keys() >= record.parents.keys() for record in document.concepts.values())
    return {key: asdict(record) for key, record in document.concepts.items()}


def table(data):
    opened = open_table("file", data)
    interpretation, questions = interpret(opened)
    if questions:
        raise InputError(questions[0].text)
    if interpretation.kind == "feedback":
        rows = read_feedback(opened, interpretation, str, str)
        columns = (rows.person, rows.concept, rows.action, rows.value, rows.rating, rows.high, rows.quality)
        return list(zip(*columns, rows.time, strict=True))
    if interpretation.kind == "items":
        return read_items(opened, interpretation, str).fields
    people = read_people(opened, interpretation).fields
    return {person: list(attributes.values()) for person, attributes in people.items()}


def relations(data):
    return read_relations("file", data)


def community(data):
    graph = rdf_source.parse_graph("file", data)
    return rdf_source.read_rdf(graph, {row["property"]: row for row in rdf_source.survey(graph)}).to_json()


def documents(name):
    def read(data):
        found = read_documents(name, data)
        return [
            each.reason if isinstance(each, Unreadable) else asdict(each) | {"source": ""} for each in found
        ]

    return read


def log(data):
    return [each.reason if isinstance(each, Unreadable) else each[2:6] for each in read_log("file", data)]


class Sample(NamedTuple):
    read: Callable[[bytes], object]
    text: str
    rows: list | None = None  # of a table, with its header


def tabular(read, *lines):
    rows = [line.split("|") for line in lines]
    return Sample(read, write_table(rows[0], rows[1:]).decode(), rows)


def exported(as_format):
    return write_ontology(samples.read(samples.OWL), as_format, samples.files(samples.OWL)).content.decode()


META = {
    "definition": {"val": "Leaves", "xrefs": ["a:b"]},
    "synonyms": [{"pred": "hasExactSynonym", "val": "cha"}],
    "basicPropertyValues": [{"pred": "a#hasAlternativeId", "val": "T:9"}],
}
GRAPH = {
    "id": "tea",
    "nodes": [{"id": "T:1", "lbl": "Thé", "type": "CLASS", "meta": META}, {"id": "T:2", "type": "CLASS"}],
    "edges": [{"sub": "T:2", "pred": "is_a", "obj": "T:1"}],
    "logicalDefinitionAxioms": [{"definedClassId": "T:3", "genusIds": ["T:1"], "restrictions": []}],
    "equivalentNodesSets": [{"nodeIds": ["T:2", "T:3"]}],
}
EVENTS = [
    {"person": "Zoë", "concept": "tea", "action": "view", "value": 1.5, "time": 1711391400},
    {"person": 7, "item": "p1", "quality": 4, "time": "13 Feb 2024 14:05 GMT+1"},
    {"person": "bob", "concept": "tea", "rating": 2, "low": 1, "high": 5, "time": "2/13/2024 2:05 PM"},
]
BIBTEX = r"""@string{j = "Tea"}
@article{a, title = {Th{\'e} $x^2$ \emph{très} noir}, journal = j # " News",
  author = {Lee, Jr., Ann and Bo von Ek and others}, year = 2020, doi = {10.1000/a}}
@book{b, title = "Cups", crossref = {a}, url = {\url{https://example.org/b}}}
"""
PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><title>Thé</title><meta name="citation_author" content="Ann Lee">
<meta name="citation_date" content="2020/1/2"><link rel="canonical" href="https://example.org/a"></head>
<body><nav>Menu</nav><main><p>Du thé noir, très chaud &amp; sucré.</p><!-- a --></main></body></html>
"""
GROUP = ':p :author (:ann [ :name "Zoë" ]) ; :topic :Tea ; :year "2020-01-02" .\n:ann :knows :bob .\n'

SAMPLES = {
    "OBO": Sample(ontology, samples.OBO.replace("green tea", "thé vert")),
    "OBO Graphs": Sample(ontology, json.dumps({"graphs": [GRAPH]}, indent=1, ensure_ascii=False)),
    "functional syntax": Sample(ontology, FUNCTIONAL),
    "OWL/XML": Sample(ontology, OWL_XML),
    "RDF/XML": Sample(ontology, exported("rdfxml")),
    "Turtle": Sample(ontology, samples.OWL),
    "SKOS": Sample(ontology, samples.SKOS),
    "paths": Sample(ontology, "1 - Tea\n2 - Tea > Thé vert\n3 - Tea > Thé vert > Sencha\n"),
    "links": tabular(
        ontology, "id|parent|label|synonyms", "1||Drinks|", "2|1|Thé noir|cha", "3|1|Wine, red|", "4|3|Alba|"
    ),
    "levels": tabular(ontology, "level 1|level 2|level 3", "Tea|Green|Sencha", "Tea|Black|Thé", "Wine|Red|"),
    "actions": tabular(
        table,
        "person|concept|action|value|time",
        "ann|café|view|1.5|2024-03-25 18:30",
        "Zoë|tea|like|1234.5|2024-01-02 09:00",
    ),
    "ratings": tabular(table, "user|concept|rating|date", "ann|tea|1|2024-03-25", "Zoë|café|4.5|2024-01-02"),
    "items": tabular(
        table, "item|concept|confidence|title|year", "p1|tea|0.5|Thé|2020", "p2|red|1|A, b|2021"
    ),
    "people": tabular(table, "person|group|age", "ann|a|31", "Zoë|b|40"),
    "JSON Lines": Sample(table, "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in EVENTS)),
    "relations": tabular(
        relations, "person|relation|other|weight|since", "ann|knows|Zoë|0.5|2020-03-25", "bob|member|lab|2|"
    ),
    "community RDF": Sample(community, samples.PREFIXES + GROUP),
    "BibTeX": Sample(documents("a.bib"), BIBTEX),
    "web page": Sample(documents("a.html"), PAGE),
    "logs": Sample(
        log, common("ann", "/a?b=1", tail=' "-" "Mozilla"') + squid("bob", "http://example.org/b")
    ),
}
