from dataclasses import replace

import pytest
from rest_framework.test import APIClient

from propagation.imports import add_feedback, add_items
from propagation.models import Person
from recommender.participants.invitations import invite
from recommender.signals import choosing_treatment

TOPICS = ("alba", "asti", "nebbiolo", "white", "stout")
ITEMS = [
    {"item": f"{topic}{n}", "concept": topic, "title": f"{topic.title()} no. {n}",
     "text": f"Tasting {topic}.", "url": f"https://example.org/{topic}/{n}"}
    for topic in TOPICS for n in range(1, 13)
]  # fmt: skip
OLD_LOG = [
    {"person": person, "item": item, "action": "like", "time": "2015-03-01T12:00:00"}
    for person, items in {"ann": "alba1 alba2 asti1", "bob": "alba1 alba3", "dan": "stout1 white1"}.items()
    for item in items.split()
]


class Participant(APIClient):
    """A browser that has opened a person's link."""

    def __init__(self, person, **options):
        super().__init__(**options)
        self.person, self.link = person, f"/join/{invite(person, renew=True)}/"
        self.home = self.get(self.link).url
        self.data = f"{self.home}data/"

    def read(self, path, **query):
        response = self.get(f"{self.data}{path}/", query)
        assert response.status_code == 200, response.content
        return response.json()

    def send(self, path, format="json", **body):
        return self.post(f"{self.data}{path}/", body, format=format)

    def topics_suggested(self):
        return [item["topic"]["concept"] for item in self.read("suggestions")["items"]]


@pytest.fixture
def library(ontology):
    add_items(ontology, ITEMS)
    add_feedback(ontology, OLD_LOG)
    return ontology


@pytest.fixture
def visit(library):
    return lambda ident, **options: Participant(Person.objects.get(ident=ident), **options)


@pytest.fixture
def ann(visit):
    return visit("ann")


@pytest.fixture
def treat():
    """Changes everyone's treatment, as a trial would."""
    changes = {}

    def answer(default, **_):
        return replace(default, **changes)

    choosing_treatment.connect(answer)
    yield changes.update
    choosing_treatment.disconnect(answer)
