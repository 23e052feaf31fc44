"""Real ontologies, against counts from independent readers."""

import pytest

from ontology_admin.formats import read_files, read_ontology, write_ontology
from ontology_admin.formats.reading import load_files
from ontology_admin.formats.summary import summarise

from .samples import links

COUNTS = {
    "pizza.owl": (99, 84, {"derived_links": 14}),
    "pizza-functional.owl": (99, 84, {"derived_links": 14}),
    "wine.rdf food.rdf": (137, 50, {"derived_links": 88, "instances": 206}),
    "stato-owlxml.owl": (677, 790, {}),
    "schemaorg.jsonld": (1031, 1007, {}),
    "so.obo": (2404, 2509, {}),
    "so.json": (2404, 2509, {}),
    "hp.obo": (19034, 23392, {"deprecated": 450, "several_parents": 3627}),
    "physh.ttl": (3925, 4422, {"several_parents": 397}),
    "yso-archaeology.ttl": (270, 278, {}),
    "iab-content-3.1.tsv": (704, 667, {}),
    "google-product-taxonomy.txt": (5595, 5574, {"roots": 21}),
    "wordnet-nouns.tsv": (82115, 84427, {}),
}


def paths(sample_data, names):
    return [sample_data / "ontologies" / name for name in names.split()]


@pytest.mark.parametrize("names", COUNTS)
def test_counts(sample_data, names):
    classes, asserted, others = COUNTS[names]
    counts = summarise(read_files(paths(sample_data, names)).concepts.values())
    assert counts.items() >= {"classes": classes, "asserted_links": asserted, **others}.items()


def test_both_syntaxes_of_pizza_agree(sample_data):
    xml, functional = (read_files([path]) for path in paths(sample_data, "pizza.owl pizza-functional.owl"))
    assert xml.concepts == functional.concepts


@pytest.mark.parametrize(
    ("names", "as_format"),
    [
        ("wine.rdf food.rdf", "jsonld"),
        ("stato-owlxml.owl", "rdfxml"),
        ("pizza.owl", "obo"),
        ("so.json", "obo"),
        ("yso-archaeology.ttl", "xlsx"),
        ("iab-content-3.1.tsv", "skos"),
    ],
)
def test_export_and_import_again(sample_data, names, as_format):
    sources = load_files(paths(sample_data, names))
    document = read_ontology(sources)
    again = read_ontology([("export", write_ontology(document, as_format, sources).content)])
    assert again.concepts.keys() == document.concepts.keys()
    assert links(again).keys() == links(document).keys()
