import gzip

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from ontology_admin.creating import source_contents
from ontology_admin.models import Ontology
from propagation.imports.jobs import import_table
from propagation.models import Event, Person
from tests.conftest import WINE


@pytest.fixture
def post_file(client_as, run_jobs):
    """Imports a file by API as a curator, and gives the finished job."""
    client = client_as("curator")

    def post(name, content, slug="new"):
        form = {"slug": slug, "file": SimpleUploadedFile(name, content)}
        response = client.post("/api/v1/ontologies/", form, format="multipart")
        if response.status_code != 202:
            return response.json()
        assert client.get(f"/api/v1/ontologies/{slug}/").status_code == 404
        run_jobs()
        return client.get(f"/api/v1/jobs/{response.json()['job']}/").json()

    post.client = client
    return post


def test_an_import_ends_with_a_report_a_default_context_and_its_source_kept(post_file):
    packed = gzip.compress(WINE)
    job = post_file("wine.csv.gz", packed)
    assert (job["state"], job["result"]["counts"]["classes"]) == ("done", 10)
    assert post_file.client.get("/api/v1/ontologies/new/").json()["revision"] == 1
    assert "Import report" in post_file.client.get("/o/new/").text
    ontology = Ontology.objects.get(slug="new")
    assert [context.name for context in ontology.contexts.all()] == ["default"]
    assert source_contents(ontology.sources.all()) == [("wine.csv.gz", packed)]


def test_a_failed_import_names_the_cause_and_frees_its_slug(post_file):
    job = post_file("none.ttl", b"<urn:a> <urn:b> <urn:c> .")
    assert job["state"] == "failed"
    assert "No concepts in none.ttl" in job["error"]
    assert post_file("wine.csv", WINE)["state"] == "done"


def test_a_slug_is_not_taken_twice(post_file, ontology):
    assert "exists already" in post_file("wine.csv", WINE, ontology.slug)["detail"]


def test_a_participant_adds_no_ontology(client_as):
    assert client_as("participant").post("/api/v1/ontologies/", {"slug": "mine"}).status_code == 403
    assert client_as("participant").post("/new/").status_code == 403


def test_feedback_dropped_without_an_ontology_says_where_it_belongs(client_as):
    table = SimpleUploadedFile("events.csv", b"person,concept\nann,red\n")
    response = client_as("admin").post(
        "/new/", {"file": table}, format="multipart", HTTP_ACCEPT="application/json"
    )
    assert "Data page" in response.json()["detail"]


def test_search_puts_whole_names_first_and_ignores_case_and_accents(client_as, ontology):
    found = client_as("curator").get(f"/api/v1/ontologies/{ontology.slug}/concepts/", {"q": "BARBÉRA"}).json()
    assert [(c["concept"], c["parent"]) for c in found["concepts"]] == [
        ("barbera", "Red wine"),
        ("alba", "Barbera"),
        ("asti", "Barbera"),
    ]


def test_deleting_an_ontology_takes_its_data_and_files_and_no_other(client_as, ontology, make_ontology):
    for each in (ontology, make_ontology()):
        import_table(each, "events.csv", b"person,concept\nann,red\n")
    client, address = client_as("admin"), f"/o/{ontology.slug}/settings/delete/"
    client.post(address, {"slug": "wrong"}, format="multipart")
    assert default_storage.exists(str(ontology.uid))
    client.post(address, {"slug": ontology.slug}, format="multipart")
    assert not default_storage.exists(str(ontology.uid))
    assert (Ontology.objects.count(), Person.objects.count(), Event.objects.count()) == (1, 1, 1)


def test_a_site_admin_makes_a_participant_account_linked_to_a_person(admin_client, client, ontology):
    import_table(ontology, "events.csv", b"person,concept\nann,red\n")
    member = {"username": "reader", "role": "participant", "person": "ann", "password": "a long phrase"}
    admin_client.post(f"/o/{ontology.slug}/settings/", member)
    assert client.login(username="reader", password="a long phrase")
    assert f"/my/{Person.objects.get().pk}/" in client.get(f"/o/{ontology.slug}/").text


def test_an_ontology_admin_makes_no_accounts(client_as, ontology):
    member = {"username": "reader", "role": "admin", "password": "a long phrase"}
    page = client_as("admin").post(f"/o/{ontology.slug}/settings/", member, format="multipart")
    assert "A site admin can make it" in page.text
    assert not User.objects.filter(username="reader").exists()


def test_endlessly_nested_json_is_refused(client_as, ontology):
    address = f"/api/v1/ontologies/{ontology.slug}/feedback/"
    response = client_as("admin").post(address, "[" * 1_000_000, content_type="application/json")
    assert (response.status_code, response.json()["detail"]) == (400, "This JSON is nested too deeply.")
