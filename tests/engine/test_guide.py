import doctest
from pathlib import Path

import pytest

from ontology_admin.formats import read_files
from propagation.engine import Hierarchy, propagate, warm_up


def test_the_examples_of_the_guide_print_what_it_shows():
    warm_up()
    result = doctest.testfile(str(Path(__file__).parents[2] / "docs/engine.md"), False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


def test_liking_beagle_lights_up_hounds_and_not_dentist(sample_data):
    records = read_files([sample_data / "ontologies/wordnet-nouns.tsv"]).concepts.values()
    named = {label: record.id for record in reversed(records) for label in record.labels.values()}
    interest = propagate(Hierarchy.from_records(records), {named["beagle"]: 1})
    shares = [interest[named[name]] / interest[named["beagle"]] for name in ("basset", "poodle", "dentist")]
    assert shares == pytest.approx([0.88, 0.72, 0.06], abs=0.01)
