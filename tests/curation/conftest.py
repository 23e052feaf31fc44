import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ontology_admin.models import Ontology
from propagation.imports import import_table
from tests.editor.conftest import Curator


class Workbench(Curator):
    """A curator who also runs jobs, uploads releases and exports."""

    def __init__(self, client, ontology, run_jobs):
        super().__init__(client, ontology)
        self.run_jobs = run_jobs

    def post(self, address, body=None, status=200, **options):
        response = self.client.post(self.address + address, body or {}, **options)
        assert response.status_code == status, response.content
        return response.json()

    def finish(self, started, state="done"):
        self.run_jobs()
        job = self.client.get(f"/api/v1/jobs/{started['job']}/").json()
        assert job["state"] == state, job["error"]
        return job["result"] if state == "done" else job["error"]

    def load(self, table):
        return import_table(Ontology.objects.get(pk=self.ontology.pk), "table.csv", table.encode())

    def add_context(self, name, surface):
        self.post("contexts/", {"name": name, "surface": surface}, 201)

    def profile(self, person, **query):
        interests = self.get("profile/", person=person, top=1000, **query)["interests"]
        return {row["concept"]: row["interest"] for row in interests}

    def export(self, as_format, **query):
        response = self.client.get(self.address + "export/", {"as": as_format, **query})
        assert response.status_code == 200, response.content
        return response.content

    def start_upload(self, content, name="new", **fields):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        return self.post("releases/", {"file": file, **fields}, 202, format="multipart")

    def upload(self, content, name="new", **fields):
        """The review of the release."""
        return self.get(f"releases/{self.finish(self.start_upload(content, name, **fields))['release']}/")

    def apply(self, review, **body):
        return self.finish(self.post(f"releases/{review['release']}/", body, 202))


@pytest.fixture
def bench_for(client_as, make_ontology, run_jobs, django_capture_on_commit_callbacks):
    def run_jobs_and_hooks():
        with django_capture_on_commit_callbacks(execute=True):
            run_jobs()

    def make(content=None, name="source", role="admin", ontology=None):
        ontology = ontology or make_ontology(content.encode() if isinstance(content, str) else content, name)
        return Workbench(client_as(role, ontology), ontology, run_jobs_and_hooks)

    return make


@pytest.fixture
def bench(bench_for, ontology):
    return bench_for(ontology=ontology)
