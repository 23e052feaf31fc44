"""Random edits survive export, and damaged files never crash a reader."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from ontology_admin.formats import EXPORT_FORMATS, ReadOptions, read_ontology, write_ontology

from .samples import OBO, OWL, SKOS, TABLE, add, files, merge, read, remove
from .test_reading_owl import FUNCTIONAL, OWL_XML

TEXTS = st.text('ab é"\\!{}=|,;<&\n', min_size=1, max_size=8).map(str.strip).filter(bool)
OPERATIONS = [
    "add",
    "rename",
    "define",
    "synonyms",
    "link",
    "unlink",
    "deprecate",
    "equate",
    "remove",
    "merge",
]
EDITS = st.lists(
    st.tuples(st.sampled_from(OPERATIONS), st.integers(0, 50), st.integers(0, 50), TEXTS), max_size=8
)
CASES = [(OWL, "turtle"), (OWL, "rdfxml"), (OWL, "csv"), (SKOS, "skos"), (OBO, "obo"), (OBO, "csv")]
CASES += [(TABLE, "obo"), (TABLE, "jsonld")]


def apply(document, edits):
    merged = {}
    for number, (operation, first, second, text) in enumerate(edits):
        classes = [key for key, record in document.concepts.items() if record.kind == "class"]
        key, other = classes[first % len(classes)], classes[second % len(classes)]
        record = document.concepts[key]
        match operation:
            case "add":
                add(document, f"{document.namespace}new{number}", key, text)
            case "rename":
                record.labels[document.language] = text
            case "define":
                record.definitions[document.language] = text
            case "synonyms":
                record.synonyms = {document.language: [text]}
            case "unlink" if record.parents:
                record.parents.popitem()
            case _ if key == other:
                pass
            case "link":
                record.parents[other] = "asserted"
            case "deprecate":
                record.deprecated, record.replaced_by = True, other
            case "equate":
                record.equivalents.append(other)
                document.concepts[other].equivalents.append(key)
            case "remove":
                remove(document, key)
            case "merge":
                merged |= merge(document, key, other)
    return merged


def content_of(document):
    return {
        key: (
            (record.kind, record.labels, record.definitions, record.synonyms, set(record.parents)),
            (set(record.equivalents), record.deprecated, record.replaced_by, set(record.alt_ids)),
        )
        for key, record in document.concepts.items()
        if record.kind == "class" or record.parents
    }


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.sampled_from(CASES), st.booleans(), EDITS)
def test_an_export_reads_back_as_the_edited_ontology(case, part_of, edits):
    source, as_format = case
    document = read(source, part_of=part_of)
    merged = apply(document, edits)
    export = write_ontology(document, as_format, files(source), ReadOptions(part_of=part_of), merged)
    assert content_of(read(export.content, part_of=part_of)) == content_of(document)


GRAPHS = '{"graphs": [{"nodes": [{"id": "a:1", "type": "CLASS", "meta": {"synonyms": [{"val": "b"}]}}]}]}'
SAMPLES = [OWL, SKOS, OBO, TABLE, FUNCTIONAL, OWL_XML, GRAPHS, "1 - a\n2 - a > b\n", "l1,l2\na,b\n,c\n"]
DAMAGE = st.tuples(st.floats(0, 1), st.integers(0, 30), st.text('()[]{}<>":#!\\,\n\0 a1', max_size=3))


@settings(max_examples=400, deadline=None, derandomize=True)
@given(
    st.sampled_from(SAMPLES), st.lists(DAMAGE, min_size=1, max_size=3), st.sampled_from(list(EXPORT_FORMATS))
)
def test_a_damaged_file_is_refused_or_gives_a_sound_document(text, damage, as_format):
    for share, length, inserted in damage:
        at = int(share * len(text))
        text = text[:at] + inserted + text[at + length :]
    document = None
    with suppress(InputError):
        document = read_ontology(files(text))
    if document is not None:
        assert "\\x00" not in repr(document)
        assert all(document.concepts.keys() >= record.parents.keys() for record in document.concepts.values())
        assert write_ontology(document, as_format, files(text)).content
