import secrets

import pytest
from rest_framework.test import APIClient

from propagation.models import Event

LEAVES = ["stout", "white", "nebbiolo", "alba", "asti"]


def ok(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None


class Participant:
    """Makes the calls that the page makes."""

    def __init__(self, link):
        self.client, self.link, self.secret = APIClient(enforce_csrf_checks=True), link, secrets.token_hex(16)

    def send(self, step, **body):
        return self.client.post(f"{self.link}{step}/", {"secret": self.secret, **body})

    def do(self, step, **body):
        self.view = ok(self.send(step, **body))
        return self

    def consent(self):
        return self.do("consent", consent_digest=self.do("state").view["consent_digest"])

    def answer(self, *values):
        for value in values:
            self.do("answer", question=self.questions[-1]["question"], value=value)
        return self

    @property
    def questions(self):
        return self.view["respondent"]["questions"]

    @property
    def labels(self):
        return [question["label"] for question in self.questions]


class Study:
    """A questionnaire, handled through the API."""

    def __init__(self, client, ontology, **settings):
        self.client, self.ontology = client, ontology
        self.api = f"/api/v1/ontologies/{ontology.slug}/"
        body = {"title": "Drinks", "consent": "I agree.", "concepts": LEAVES, "order": "fixed", **settings}
        self.made = ok(client.post(f"{self.api}questionnaires/", body))
        self.address = f"{self.api}questionnaires/{self.made['id']}/"

    def get(self, below=""):
        return ok(self.client.get(self.address + below))

    def change(self, **changes):
        return ok(self.client.patch(self.address, changes))

    def visitor(self):
        return Participant(self.made["link"])

    def take(self, *values):
        return self.visitor().consent().answer(*values)

    def ratings(self):
        events = Event.objects.published(self.ontology.pk).order_by("pk")
        ids = dict(self.ontology.concepts.values_list("key", "ident"))
        return [(ids[event.concept], event.rating) for event in events]


@pytest.fixture
def make_study(client_as, ontology):
    return lambda within=ontology, **settings: Study(client_as("researcher", within), within, **settings)


@pytest.fixture
def study(make_study):
    return make_study()


@pytest.fixture
def edit(client_as, ontology):
    def apply(op, concept, **arguments):
        ontology.refresh_from_db()
        body = {
            "base_revision": ontology.revision,
            "operations": [{"op": op, "concept": concept, **arguments}],
        }
        ok(client_as("curator").post(f"/api/v1/ontologies/{ontology.slug}/changes/", body))

    return apply
