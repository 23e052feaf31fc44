import pytest

from ontology_admin.formats import read_files
from propagation.engine import Hierarchy, propagate


def test_liking_beagle_lights_up_hounds_and_not_dentist(sample_data):
    records = read_files([sample_data / "ontologies/wordnet-nouns.tsv"]).concepts.values()
    named = {label: record.id for record in reversed(records) for label in record.labels.values()}
    interest = propagate(Hierarchy.from_records(records), {named["beagle"]: 1})
    shares = [interest[named[name]] / interest[named["beagle"]] for name in ("basset", "poodle", "dentist")]
    assert shares == pytest.approx([0.88, 0.72, 0.06], abs=0.01)
