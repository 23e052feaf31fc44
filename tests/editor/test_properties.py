"""What must hold after any sequence of edits."""

from graphlib import TopologicalSorter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from ontology_admin.editing import commit, document_at
from ontology_admin.snapshot import Snapshot, _caught_up, snapshot_of

START = b"""@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
:b rdfs:subClassOf :a ; rdfs:label "Bee"@en . :c rdfs:subClassOf :a ; owl:equivalentClass :e .
:d rdfs:subClassOf :b, :c . :e rdfs:subClassOf :b . :f rdfs:subClassOf :d . :g a :f .
"""
concepts = st.sampled_from([f"urn:x:{letter}" for letter in "abcdefgh"])
texts = st.sampled_from(["Bee", "Über", "two  words", "<b>"])
languages = st.sampled_from([None, "", "en", "fi"])
numbers = st.integers(1, 8)


def operation(op, **arguments):
    return st.fixed_dictionaries({"op": st.just(op), **arguments})


operations = st.one_of(
    operation("add", concept=st.none() | concepts, label=texts, parent=st.none() | concepts),
    operation("rename", concept=concepts, label=texts, language=languages),
    operation("annotate", concept=concepts, synonyms=st.lists(texts, max_size=2), language=languages),
    operation("move", concept=concepts, to=st.none() | concepts),
    operation("link", concept=concepts, parent=concepts),
    operation("unlink", concept=concepts, parent=concepts),
    operation("merge", concept=concepts, into=concepts),
    operation("remove", concept=concepts, branch=st.booleans()),
    operation("deprecate", concept=concepts, replaced_by=st.none() | concepts),
    operation("undeprecate", concept=concepts),
    operation("revert", revision=numbers),
    operation("restore", revision=numbers),
)
edits = st.lists(st.lists(operations, min_size=1, max_size=2), min_size=8, max_size=20)


def current(ontology):
    return document_at(ontology, ontology.revision)


def assert_sound(document, merged):
    live = document.concepts
    TopologicalSorter({concept: record.parents for concept, record in live.items()}).prepare()
    for record in live.values():
        assert all(other in live for other in [*record.parents, *filter(None, [record.replaced_by])])
        assert all(record.id in live[other].equivalents for other in record.equivalents)
    assert all(old in live[heir].alt_ids for old, heir in merged.items())


def assert_same(one, other):
    assert (one.ids, one.index, one.labels, one.search_texts) == (
        other.ids,
        other.index,
        other.labels,
        other.search_texts,
    )
    assert one.structure.same_as(other.structure)
    assert np.array_equal(one.is_instance, other.is_instance)
    for name in {*one.ids, *one.labels, *(line for text in one.search_texts for line in text.split("\n"))}:
        assert one.namesakes.of(name) == other.namesakes.of(name)


@settings(max_examples=25)
@given(edits=edits)
def test_history_snapshots_and_undo_agree_after_any_edits(make_ontology, edits):
    ontology = make_ontology(START, "letters.ttl")
    seen = {1: current(ontology)}
    for edit in edits:
        version = ontology.structure_version
        try:
            revision, planned = commit(ontology, edit)
        except InputError:
            revision = None
        if revision is None:
            assert current(ontology) == seen[max(seen)]
            continue
        seen[revision.number] = current(ontology)
        assert_sound(*seen[revision.number])
        cold = _caught_up(Snapshot.empty(ontology.pk), ontology.revision)
        assert_same(cold, snapshot_of(ontology))
        assert_same(cold, planned.snapshot)
        assert (ontology.structure_version == version) == cold.structure.same_as(planned.before.structure)

    last = ontology.revision
    for number in range(last, 1, -1):
        commit(ontology, [{"op": "revert", "revision": number}])
        assert current(ontology) == seen[number - 1]
    commit(ontology, [{"op": "restore", "revision": last}])
    assert current(ontology) == seen[last]
    assert all(document_at(ontology, number) == state for number, state in seen.items())
