from datetime import timedelta

import pytest
from django.utils import timezone

from core.jobs import cancel_job
from core.models import Job
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.imports import add_items, undo_import
from propagation.imports.reports import imports_of
from propagation.imports.tagging import machine_tags
from propagation.models import FeedbackState, Item, Tag
from recommender.classifying import correct, own_corrections, propose_correction, training
from recommender.classifying.scheduling import classify_stale


def item(ident):
    return Item.objects.get(ident=ident)


def key(ontology, concept):
    return snapshot_of(ontology).index[concept]


def tags(ontology, ident):
    """Pairs of concept and whether it is certain."""
    found = Tag.objects.published(ontology.pk).filter(item__ident=ident)
    return [(snapshot_of(ontology).ids[tag.concept], tag.confidence == 1) for tag in found]


def tags_version(ontology):
    return FeedbackState.objects.get(pk=ontology.pk).tags_version


def runs():
    return Job.objects.filter(kind=training.train.name)


@pytest.fixture
def train(library, run_jobs):
    def train():
        job = training.start_training(Ontology.objects.get(pk=library.pk))
        run_jobs()
        job.refresh_from_db()
        assert job.state == "done", job.error
        return job.result

    return train


@pytest.fixture
def api(library):
    return f"/api/v1/ontologies/{library.slug}/classifier/"


def test_training_tags_the_untagged_and_never_learns_from_itself(library, train):
    before = tags_version(library)
    assert train() == {"tagged": 2, "abstained": 1, "examples": 9}
    assert tags(library, "u-stout") == [("stout", False)] and tags(library, "u-odd") == []
    assert tags(library, "white0") == [("white", True)]
    assert train() == {"tagged": 2, "abstained": 1, "examples": 9}
    assert tags_version(library) == before + 1  # the same tags again leave every cache valid
    assert imports_of(library).count() == 1


def test_an_imported_guess_is_neither_learned_from_nor_replaced(library, train):
    add_items(library, [{"item": "u-stout", "concept": "white", "confidence": 0.5}])
    assert train()["examples"] == 9
    assert tags(library, "u-stout") == [("white", False)]


def test_an_import_displaces_a_machine_tag_only_by_giving_a_concept(library, train):
    train()
    add_items(library, [{"item": "u-stout", "concept": "beer"}, {"item": "u-white", "year": 2020}])
    assert tags(library, "u-stout") == [("beer", True)] and tags(library, "u-white") == [("white", False)]


def test_a_tag_set_during_training_is_kept(library, train, monkeypatch):
    def classify_slowly(*arguments, classify=training.classify):
        correct(library, item("u-stout"), key(library, "beer"))
        return classify(*arguments)

    monkeypatch.setattr(training, "classify", classify_slowly)
    train()
    assert tags(library, "u-stout") == [("beer", True)]


def test_a_failed_run_leaves_the_old_tags(library, train, run_jobs, monkeypatch, client_as, api):
    train()
    add_items(library, [{"item": "new", "title": "Barolo roses"}])
    monkeypatch.setattr(training, "_replace_guesses", lambda *_: 1 / 0)
    training.start_training(library)
    run_jobs()
    assert machine_tags(library.pk).count() == 2
    assert "ZeroDivisionError" in client_as("curator").get(api).json()["error"]


def test_undoing_the_import_takes_its_items_with_their_tags(library, train):
    train()
    correct(library, item("u-odd"), key(library, "beer"))
    undo_import(imports_of(library).get())
    assert not Item.objects.exists() and not Tag.objects.exists()


def test_a_correction_outlasts_imports_and_training_until_taken_back(
    library, train, item_rows, client_as, api
):
    curator = client_as("curator")
    assert curator.post(f"{api}corrections/", {"item": "white0", "concept": "Red wine"}).status_code == 204
    add_items(library, item_rows)
    train()
    assert tags(library, "white0") == [("red", True)]
    assert [row["said"]["concept"] for row in curator.get(f"{api}corrections/").json()["items"]] == ["red"]
    assert curator.delete(f"{api}corrections/?item=white0").status_code == 204
    assert tags(library, "white0") == [("white", True)]
    assert curator.delete(f"{api}corrections/?item=white0").status_code == 409


def test_a_proposal_is_private_until_accepted(library, people, train, client_as, api):
    train()
    wrong, beer, curator = item("u-stout"), key(library, "beer"), client_as("curator")
    propose_correction(library, wrong, key(library, "red"), people[0])
    propose_correction(library, wrong, beer, people[0])
    assert [own_corrections(library, one, [wrong.pk]) for one in people] == [{wrong.pk: beer}, {}]
    assert train()["examples"] == 9 and tags(library, "u-stout") == [("stout", False)]

    body = {"item": "u-stout", "concept": "beer", "person": "bosse"}
    assert client_as("researcher").post(f"{api}proposals/", body).json()["id"]
    listed = curator.get(f"{api}proposals/")
    (proposal,) = listed.json()["items"]
    assert proposal["people"] == 2 and b"annika" not in listed.content
    assert curator.post(f"{api}proposals/{proposal['id']}/", {"accept": True}).status_code == 204
    assert train()["examples"] == 10 and tags(library, "u-stout") == [("beer", True)]
    assert curator.post(f"{api}proposals/{proposal['id']}/", {"accept": False}).status_code == 409
    (often,) = curator.get(api).json()["corrected"]
    assert (often["concept"], often["instead"]["concept"], often["by_participants"]) == ("stout", "beer", 2)


def test_a_refused_proposal_stays_with_its_person_and_does_not_come_back(library, people, client_as, api):
    wrong, red, curator = item("white0"), key(library, "red"), client_as("curator")
    proposal = propose_correction(library, wrong, red, people[0])
    curator.post(f"{api}proposals/{proposal.pk}/", {"accept": False}, format="json")
    propose_correction(library, wrong, red, people[0])
    assert curator.get(api).json()["proposals"] == 0 and tags(library, "white0") == [("white", True)]
    assert own_corrections(library, people[0], [wrong.pk]) == {wrong.pk: red}
    assert propose_correction(library, wrong, key(library, "white"), people[0]) is None
    assert own_corrections(library, people[0], [wrong.pk]) == {}


def test_the_queue_and_figures(library, train, client_as, api):
    curator = client_as("curator")
    assert curator.get(f"{api}queue/").json()["count"] == 3
    train()
    assert curator.get(f"{api}queue/").json()["items"][0]["item"] == "u-odd"
    for query in "concept=white", "q=FISH chilled":
        assert [row["item"] for row in curator.get(f"{api}queue/?{query}").json()["items"]] == ["u-white"]
    figures = curator.get(api).json()
    assert (figures["validation"]["accuracy"], figures["validation"]["coverage"], figures["stale"]) == (
        1,
        1,
        False,
    )
    short = {row["concept"]: row["examples"] for row in figures["short"]}
    assert short == {"stout": 3, "white": 3, "nebbiolo": 3, "alba": 0, "asti": 0}
    assert curator.patch(api, {"min_confidence": 1}, format="json").json()["stale"]
    assert train()["tagged"] == 0 and not machine_tags(library.pk).exists()


def test_examples_follow_a_merged_concept(library, train, client_as):
    merge = {
        "base_revision": library.revision,
        "operations": [{"op": "merge", "concept": "stout", "into": "beer"}],
    }
    client_as("curator").post(f"/api/v1/ontologies/{library.slug}/changes/", merge, format="json")
    train()
    assert tags(library, "u-stout") == [("beer", False)]


def test_roles_and_bad_requests(library, client_as, api):
    page, body = f"/o/{library.slug}/classifier/", {"item": "u-odd", "concept": "beer"}
    assert [client_as(role).get(page).status_code for role in ("researcher", "participant", None)] == [
        200,
        403,
        404,
    ]
    researcher, curator = client_as("researcher"), client_as("curator")
    for path in "corrections/", "train/", "proposals/1/":
        assert researcher.post(api + path, body).status_code == 403
    for bad in {"item": "none"}, {"concept": "cider"}:
        assert curator.post(f"{api}corrections/", body | bad).status_code == 400
    for bad in {"min_confidence": "nan"}, {"min_confidence": 2}, {"method": "magic"}:
        assert curator.patch(api, bad, format="json").status_code == 400


def test_the_scheduler_waits_for_quiet_and_runs_once(library, run_jobs):
    later = timezone.now() + timedelta(hours=1)
    classify_stale(later)
    add_items(library, [{"item": "new", "title": "Barolo roses"}])
    classify_stale(later)
    assert not runs().exists()
    classify_stale(later)
    run_jobs()
    assert tags(library, "new") == [("nebbiolo", False)]
    for _ in range(3):
        classify_stale(later)
    assert runs().count() == 1

    correct(library, item("u-odd"), key(library, "beer"))
    for _ in range(2):
        classify_stale(later)
    cancel_job(runs().get(state="queued"))
    classify_stale(later)
    assert runs().count() == 2


def test_the_scheduler_leaves_a_fully_tagged_library_alone(ontology, item_rows):
    add_items(ontology, [row for row in item_rows if "concept" in row])
    for _ in range(3):
        classify_stale()
    assert not runs().exists()
