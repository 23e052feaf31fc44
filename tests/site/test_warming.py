"""What a web process loads ahead of its requests."""

from obum_site import warming
from ontology_admin.access import ontology_named
from ontology_admin.signals import page_opened
from ontology_admin.snapshot import snapshot_of
from propagation.imports import add_feedback
from propagation.profiles import ledger
from propagation.profiles.roster import roster_of

LIKES = [{"person": f"p{number}", "concept": "alba", "action": "like"} for number in range(3)]


def test_opening_a_page_loads_its_ontology_once(ontology, client_as, monkeypatch, django_assert_num_queries):
    add_feedback(ontology, LIKES)
    monkeypatch.setattr(warming, "connection", None)  # a test's connection must stay open
    warmer, client = warming.Warmer(), client_as("curator")
    page_opened.connect(warmer.add_ontology)
    warmer.add(lambda: 1 / 0)
    for _ in range(2):
        assert client.get(f"/o/{ontology.slug}/history/").status_code == 200
    page_opened.disconnect(warmer.add_ontology)
    warmer.do_next()
    warmer.do_next()
    assert warmer._steps.empty()
    ontology = ontology_named(ontology.slug)
    assert ontology.feedback.version
    with django_assert_num_queries(0):
        assert len(ledger.ledger_of(ontology)) == len(roster_of(ontology)) == 3
        assert snapshot_of(ontology).names.resolve("ALBA") == snapshot_of(ontology).index["alba"]


def test_a_long_log_without_a_checkpoint_is_left_to_the_worker(ontology, monkeypatch):
    add_feedback(ontology, LIKES)
    monkeypatch.setattr(warming, "EVENTS_BETWEEN_CHECKPOINTS", 1)
    read = []
    monkeypatch.setattr(warming, "ledger_of", read.append)
    warming.warm_ontology(ontology.pk)
    assert not read
