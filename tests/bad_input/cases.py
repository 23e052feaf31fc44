"""Files past each limit, made when they are needed, with the words that must refuse them."""

import bz2
import gzip
import json
import lzma
from collections.abc import Callable
from typing import NamedTuple

from core import limits
from tests.bad_input.hostile import (
    FIRST_CELL,
    LAUGHS,
    LONG,
    MB,
    ONE_LARGE,
    bomb,
    json_ld,
    many,
    nested,
    owl_xml,
    packed_often,
    pdf_bomb,
    rdf_xml,
    repeated_ods,
    shared_definition,
    shared_text,
    sparse_tar,
    with_bomb,
    workbook,
)
from tests.formats.samples import PREFIXES
from tests.library.samples import zipped


class Case(NamedTuple):
    name: str
    make: Callable[[], bytes | str]
    words: str


UNPACKS, MEMORY, NESTED = (
    "unpacks to more than 1?,?\\d+ MB",
    "limit of [\\d,]+ MB of memory",
    "nested past the limit",
)
PREFIX, DEEP = "stands for more than 500 characters", "deeper than the limit of 2,000"
CONFINED = f"{MEMORY}|took more than \\d+ seconds"

ONTOLOGIES = [
    Case("laughs.rdf", lambda: rdf_xml('<o:Class r:about="&e11;"/>', LAUGHS), "entities expand"),
    Case(
        "repeated entity.rdf",
        lambda: rdf_xml(f"<o:Class><o:a>{'&e11;' * 50_000}</o:a></o:Class>", ONE_LARGE),
        "entities expand",
    ),
    Case("laughs.owx", lambda: owl_xml("<Import>&e11;</Import>", LAUGHS), "entities expand"),
    Case("bomb.ttl.gz", lambda: gzip.compress(bytes(MB)) * 100, UNPACKS),
    Case("large bomb.ttl.gz", lambda: bomb(gzip.compress), UNPACKS),
    Case("twice.ttl.gz", lambda: gzip.compress(bomb(gzip.compress)), "packed more than once"),
    Case("thrice.ttl.gz", lambda: gzip.compress(gzip.compress(bomb(gzip.compress))), "packed more than once"),
    Case("bomb.ttl.bz2", lambda: bomb(bz2.compress), "Unpack it"),
    Case("bomb.ttl.xz", lambda: bomb(lzma.compress), "Unpack it"),
    Case("bomb.zip", lambda: with_bomb({}, "a.ttl"), UNPACKS),
    Case("prefix.ttl", lambda: f"@prefix p: <{LONG}> ." + many("p:c# a p:d# .", 50_000), PREFIX),
    Case(
        "prefix with comment.ttl",
        lambda: f"{PREFIXES}PREFIX # a\n p: #b\n<{LONG}> :a :b " + nested("[ p:a ", "1", "]"),
        PREFIX,
    ),
    Case(
        "prefix with long name.ttl",
        lambda: f"{PREFIXES}@prefix {'p' * 300}: <{LONG}> ." + many(f":a :b {'p' * 300}:c# .", 5000),
        PREFIX,
    ),
    Case("growing base.ttl", lambda: "@base <aaaaaaaa/> .\n" * 200_000, PREFIX),
    Case("base and prefixes.ttl", lambda: f"@base <{LONG}> ." + many("@prefix p#: <a> .", 50_000), PREFIX),
    Case("long subject.ttl", lambda: f"{PREFIXES}<{LONG}> :p 0{many(',#', 200_000)} .", "10,000 characters"),
    Case(
        "prefix.ofn",
        lambda: f"Prefix(:=<{LONG}>) Ontology({many('Declaration(Class(:c#))', 50_000)})",
        PREFIX,
    ),
    Case(
        "prefix.owx",
        lambda: owl_xml(f'<Prefix name="p" IRI="{LONG}"/>' + many('<Class abbreviatedIRI="p:#"/>', 50_000)),
        PREFIX,
    ),
    Case("namespace.rdf", lambda: rdf_xml(many("<p:c#/>", 50_000), attributes=f'xmlns:p="{LONG}"'), PREFIX),
    Case(
        "base.rdf",
        lambda: rdf_xml(many('<o:Class r:about="#"/>', 50_000), attributes=f'xml:base="{LONG}"'),
        PREFIX,
    ),
    Case(
        "prefix.jsonld",
        lambda: json_ld({"p": LONG}, [{"@id": f"p:{n}", "@type": "p:a"} for n in range(50_000)]),
        f"{CONFINED}|10,000",
    ),
    Case(
        "terms.jsonld",
        lambda: json_ld({"p": LONG} | {f"t{n}": f"p:{n}" for n in range(50_000)}, []),
        CONFINED,
    ),
    Case(
        "chained terms.jsonld",
        lambda: json_ld({f"t{n}": f"t{n + 1}:a/" for n in range(50_000)}, []),
        CONFINED,
    ),
    Case("nested.jsonld", lambda: nested('{"@id":"a:b","a:c":', "1", "}"), NESTED),
    Case("less nested.jsonld", lambda: nested('{"@id":"a:b","a:c":', "1", "}", 1000), NESTED),
    Case("nested.json", lambda: '{"graphs":' + nested("[", "", "]") + "}", NESTED),
    Case("nested.rdf", lambda: rdf_xml(nested("<o:Class><o:a>", "", "</o:a></o:Class>")), NESTED),
    Case(
        "nested.owx",
        lambda: owl_xml(nested("<ObjectComplementOf>", "", "</ObjectComplementOf>", 2000)),
        NESTED,
    ),
    Case("nested.ofn", lambda: "Ontology(" + nested("ObjectComplementOf(", "", ")") + ")", NESTED),
    Case(
        "quoted.ttl",
        lambda: f"{PREFIXES}:a :b " + nested("<<( :a :b ", ":c", " )>>") + " .",
        "nested too deeply",
    ),
    Case(
        "intersections.ttl",
        lambda: f"{PREFIXES}:a rdfs:subClassOf " + nested("[ owl:intersectionOf (", ":b", ")]", 5000) + " .",
        NESTED,
    ),
    Case(
        "brackets.ttl",
        lambda: f"{PREFIXES}:a :b " + nested("[ :b ", ":c", "]") + " .",
        "No concepts",
    ),
    Case("lists.ttl", lambda: f"{PREFIXES}:a :b " + nested("(", ":c", ")") + " .", "No concepts"),
    Case("deep.csv", lambda: "id,parent\n" + many("c#,c^\n", limits.DEPTH + 1), DEEP),
    Case("deep.obo", lambda: many("[Term]\nid: A:#\nis_a: A:^\n", 200_000), DEEP),
    Case("deep.ttl", lambda: PREFIXES + many(":c# rdfs:subClassOf :c^ .", 20_000), DEEP),
    Case("deep path.txt", lambda: "a > " * 200_000 + "a", "limit of 500 characters"),
    Case(
        "concepts.csv",
        lambda: "id,parent\n" + many("#,\n", limits.CONCEPTS + 1),
        "2,000,000 concepts",
    ),
    Case(
        "shared label.ttl",
        lambda: (
            f'{PREFIXES}:l xl:literalForm " {"a" * MB}" .'
            + many(":c# a skos:Concept; xl:prefLabel :l .", 5000)
        ),
        "64 MB of text",
    ),
    Case("links.ttl", shared_definition, "5,000,000 links"),
    Case(
        "synonyms.obo", lambda: "[Term]\nid: A:1\n" + many('synonym: "#" []\n', 100_000), "10,000 other names"
    ),
    Case(
        "synonyms.csv",
        lambda: "id,parent,synonyms\n" + many("a,,s#\n", 100_000),
        "10,000 other names",
    ),
    Case(
        "modifiers.obo",
        lambda: "[Term]\nid: A:1\nname: " + '{a=\\"' * 100_000 + "\nis_a: " + "a" * 501,
        "500 characters",
    ),
    Case(
        "underscores.json",
        lambda: json.dumps(
            {
                "nodes": [{"id": "http://purl.obolibrary.org/obo/a" + "_" * MB + "!", "type": "CLASS"}],
                "edges": [],
            }
        ),
        "500 characters",
    ),
    Case("blank nodes.nt", lambda: "_:" + "<>_:" * 50_000, "no hierarchy|not valid"),
    Case("endless line.obo", lambda: "[Term]\nid: " + "a" * 60 * MB, "500 characters"),
    Case(
        "endless line.ttl",
        lambda: f'{PREFIXES}:a :b "' + "a" * 60 * MB,
        "longer than 16 MB",
    ),
    Case("endless line.ofn", lambda: "Ontology(" + "a" * 60 * MB, "is not an IRI"),
    Case("endless line.txt", lambda: "a" * 60 * MB, "16,000,000 characters"),
]

TABLES = [
    Case("bomb.csv.gz", lambda: gzip.compress(b"a,b\n" * MB) * 25, UNPACKS),
    Case("large bomb.csv.gz", lambda: bomb(gzip.compress), UNPACKS),
    Case("twice.csv.gz", lambda: gzip.compress(bomb(gzip.compress)), "packed more than once"),
    Case("endless line.csv", lambda: "person,concept\n" + "," * 20 * MB, "line 2: .*16,000,000 characters"),
    Case("endless line.jsonl", lambda: '{"person": "' + "a" * 60 * MB, "16,000,000 characters"),
    Case(
        "endless cell.csv",
        lambda: 'person,concept\na,"' + "some words\n" * 2 * MB,
        "16,000,000 characters",
    ),
    Case("columns.csv", lambda: "person,concept" + ",a" * 100_000, "16,384 columns"),
    Case(
        "padding.csv",
        lambda: f"person,concept{many(',c#', 16_000)}\n" + "a,wine\n" * 200_000,
        "20,000,000 cells",
    ),
    Case(
        "padding.jsonl",
        lambda: '{"person":1,"concept":1' + many(',"k#":1', 990) + "}\n" + "{}\n" * 500_000,
        "20,000,000 cells",
    ),
    Case(
        "rows.csv",
        lambda: "person,concept\n" + "a,b\n" * (limits.TABLE_ROWS + 1),
        "20,000,000 lines",
    ),
    Case("keys.jsonl", lambda: many('{"person":"a","k#":1}\n', 100_000), "1,000 different keys"),
    Case("nested.jsonl", lambda: '{"person":' + nested("[", "", "]") + "}", "one whole object"),
    Case(
        "far cell.xlsx",
        lambda: zipped(workbook(FIRST_CELL + '<row><c r="XFD1048576"><v>1</v></c></row>')),
        "spans more than 100,000,000 cells",
    ),
    Case(
        "far cell in lower case.xlsx",
        lambda: zipped(workbook(FIRST_CELL + '<row><c r = "xfd1048576"><v>1</v></c></row>')),
        "spans more than 100,000,000 cells",
    ),
    Case(
        "nearer cell.xlsx",
        lambda: zipped(workbook(FIRST_CELL + '<row><c r="CA1048576"><v>1</v></c></row>')),
        MEMORY,
    ),
    Case("huge strings.xlsx", lambda: with_bomb(workbook(), "xl/sharedStrings.xml"), UNPACKS),
    Case(
        "understated strings.xlsx",
        lambda: with_bomb(workbook(), "xl/sharedStrings.xml", 100),
        f"{CONFINED}|not a readable",
    ),
    Case("repeated string.xlsx", lambda: shared_text("a" * MB, 20_000), MEMORY),
    Case(
        "laughs.xlsx",
        lambda: shared_text("&e11;", 1, f"<!DOCTYPE sst [{LAUGHS}]>"),
        "not a readable spreadsheet",
    ),
    Case("repeated cells.ods", repeated_ods, f"{CONFINED}|not a readable"),
]

DOCUMENTS = [
    Case("bomb.txt.gz", lambda: bomb(gzip.compress), UNPACKS),
    Case("bomb.txt.bz2", lambda: bomb(bz2.compress), UNPACKS),
    Case("bomb.txt.xz", lambda: bomb(lzma.compress), UNPACKS),
    Case("bomb.zip", lambda: with_bomb({}, "a.txt"), UNPACKS),
    Case("bomb in a zip.zip", lambda: zipped({"a.zip": with_bomb({}, "a.txt")}), UNPACKS),
    Case("sparse.tar", sparse_tar, UNPACKS),
    Case("nested.zip", lambda: packed_often(50), "more than 3 times"),
    Case("members.zip", lambda: zipped({f"{n}.txt": "" for n in range(20_001)}), "20,000 files"),
    Case("stream.pdf", pdf_bomb, "MB of memory|has no text|30 seconds"),
    Case("laughs.html", lambda: f"<!DOCTYPE html [{LAUGHS}]><html><head><script>&e11;", "no text|added"),
    Case("nested.html", lambda: "<html>" + nested("<div>", "word", "</div>"), NESTED),
    Case("large.txt", lambda: "a" * (limits.DOCUMENT_BYTES + 1), "larger than 200 MB"),
    Case(
        "strings.bib",
        lambda: f"@string{{s = {{{'a ' * MB}}}}}\n" + many("@misc{k#, title = s}\n", 2000),
        "@string names",
    ),
    Case("accents.txt", lambda: "a" + "\u0301" * 500_000 + "\u0316" * 500_000, '"added": 1'),
    Case("entries.bib", lambda: many("@misc{k#, title = {a}}\n", 200_001), "200,000 entries"),
    Case("nested.bib", lambda: "@misc{k, title = " + "{" * 200_000, "not valid BibTeX"),
]

LOGS = [
    Case("bomb.log.gz", lambda: gzip.compress(b"a\n" * MB) * 50, UNPACKS),
    Case("endless line.log", lambda: "a " * 30 * MB, "No line is in"),
]
