import pytest

from ontology_admin.models import Ontology
from propagation.imports import add_feedback, add_items
from propagation.models import Person

TOPICS = ("alba", "asti", "nebbiolo", "white", "stout")
READ = {
    "ann": "alba1 alba2 asti1",
    "bob": "alba1 alba2 alba3 asti1 asti2",
    "cat": "alba1 alba3 alba4 asti2",
    "dan": "stout1 stout2 white1",
}
ITEMS = [
    {"item": f"{topic}{n}", "concept": topic, "title": f"{topic.title()} no. {n}",
     "url": f"https://example.org/{topic}/{n}"}
    for topic in TOPICS for n in range(1, 7)
]  # fmt: skip
LIKES = [{"person": who, "item": item, "action": "like"} for who, own in READ.items() for item in own.split()]


class Library:
    """Six wines or beers under each of five topics, and four people who liked some."""

    def __init__(self, ontology):
        self.pk, self.slug = ontology.pk, ontology.slug
        add_items(ontology, ITEMS)
        self.add(*LIKES)

    @property
    def ontology(self):
        return Ontology.objects.get(pk=self.pk)

    def add(self, *rows):
        rows = [row if "quality" in row else {"action": "like", **row} for row in rows]
        assert not add_feedback(self.ontology, rows)["rejected"]

    def person(self, ident="ann"):
        return Person.objects.get(ontology=self.pk, ident=ident)

    def item(self, ident):
        return self.ontology.items.get(ident=ident)


@pytest.fixture
def library(ontology):
    return Library(ontology)
