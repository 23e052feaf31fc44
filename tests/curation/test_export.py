import json

import pytest
from django.core.management import call_command

from ontology_admin.formats import EXPORT_FORMATS, read_ontology
from ontology_admin.formats.summary import summarise


def essence(concepts):
    return {key: (one.labels, set(one.parents), one.deprecated) for key, one in concepts.items()}


@pytest.mark.parametrize("as_format", EXPORT_FORMATS)
def test_every_format_at_any_revision(bench, as_format):
    original, first = bench.concepts, bench.export(as_format)
    bench.do("merge", "alba", into="asti")
    read = read_ontology([("export", bench.export(as_format))]).concepts
    assert essence(read) == essence(bench.concepts) != essence(original)
    assert read["asti"].alt_ids == ["alba"]
    assert bench.export(as_format, revision=1) == first


def test_what_is_left_out_reaches_scripts_too(bench_for, tmp_path, capsys):
    bench = bench_for("format-version: 1.2\n\n[Term]\nid: T:1\nname: Thé\nxref: W:1\n", "tea.obo")
    response = bench.client.get(bench.address + "export/?as=csv", headers={"Accept": "text/csv"})
    left_out = json.loads(response["OBUM-Left-Out"])
    assert "xref" in " ".join(left_out)
    assert bench.get("export/report/", **{"as": "csv"})["left_out"] == left_out
    assert "tea-r1.csv" in response["Content-Disposition"]

    call_command("export_ontology", "tea", tmp_path / "tea.csv", "--as", "csv")
    assert (tmp_path / "tea.csv").read_bytes() == response.content
    assert left_out[0] in capsys.readouterr().err


@pytest.mark.parametrize(
    ("role", "query", "status"),
    [("curator", "as=pdf", 400), ("curator", "revision=2", 400), ("participant", "", 403), (None, "", 404)],
)
def test_refusals(client_as, role, query, status):
    assert client_as(role).get(f"/api/v1/ontologies/wine/export/?{query}").status_code == status


def test_a_minted_id_is_none_that_the_source_uses_for_something_outside_it(bench_for):
    bench = bench_for(
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> ."
        ":p1 a skos:Concept ; skos:narrower :p2, :p3 . :p2 a skos:Concept ."
    )
    bench.do("add", label="New", parent="p2")
    assert essence(bench_for(bench.export("turtle")).concepts) == essence(bench.concepts)


REAL = [
    ("pizza.owl", "rdfxml", 99, 84),
    ("pizza-functional.owl", "turtle", 99, 84),
    ("wine.rdf food.rdf", "rdfxml", 137, 50),
    ("stato-owlxml.owl", "ntriples", 677, 790),
    ("schemaorg.jsonld", "jsonld", 1031, 1007),
    ("so.obo", "obo", 2404, 2509),
    ("so.json", "obo", 2404, 2509),
    ("hp.obo", "obo", 19034, 23392),
    ("physh.ttl", "skos", 3925, 4422),
    ("yso-archaeology.ttl", "turtle", 270, 278),
    ("iab-content-3.1.tsv", "xlsx", 704, 667),
    ("google-product-taxonomy.txt", "csv", 5595, 5574),
    ("wordnet-nouns.tsv", "csv", 82115, 84427),
]


@pytest.mark.parametrize(("names", "as_format", "classes", "links"), REAL)
def test_real_files_survive_editing_export_and_import(
    sample_data, bench_for, names, as_format, classes, links
):
    first, *others = names.split()
    bench = bench_for((sample_data / "ontologies" / first).read_bytes(), first)
    for name in others:
        bench.apply(bench.upload((sample_data / "ontologies" / name).read_bytes(), name, add=True))
    concepts = bench.concepts
    counts = summarise(concepts.values())
    assert (counts["classes"], counts["asserted_links"]) == (classes, links)

    inner = {parent for record in concepts.values() for parent in record.parents}
    leaves = [
        key
        for key, one in concepts.items()
        if key not in inner and one.kind == "class" and not one.deprecated and len(one.parents) == 1
    ]
    added = bench.do("add", label="Brand new", parent=leaves[0])["added"][0]
    bench.edit(
        {"op": "rename", "concept": leaves[1], "label": "Renamed, “quoted”"},
        {"op": "move", "concept": leaves[2], "to": added},
        {"op": "merge", "concept": leaves[3], "into": leaves[4]},
        {"op": "remove", "concept": leaves[5]},
        {"op": "deprecate", "concept": leaves[6], "replaced_by": added},
    )
    edited, again = essence(bench.concepts), essence(bench_for(bench.export(as_format), "again").concepts)
    assert [
        (key, edited.get(key), again.get(key)) for key in edited | again if edited.get(key) != again.get(key)
    ] == []
