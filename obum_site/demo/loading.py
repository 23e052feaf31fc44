"""Loading the demo through the ordinary imports."""

import csv
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files

from django.core.files.base import ContentFile
from django.db import transaction

from core.jobs import run_here
from core.tables import write_table
from obum_site.demo.simulation import SimulatedEvent, SimulatedPerson, Simulation
from ontology_admin.creating import create_ontology
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.imports.jobs import import_table
from propagation.models.contexts import DEFAULT_CONTEXT
from propagation.profiles.setup import hierarchy_of

SLUG = "demo"
NAME = "Food and drink (demo)"
DESCRIPTION = (
    "A small hierarchy of food and drink. Its people and all their feedback are simulated: "
    "six tastes in four regions, drifting over one year. Its library's articles were written for the demo, "
    "and their authors are simulated too."
)
_FILES = files("obum_site.demo")


@transaction.atomic  # so that an interrupted load leaves no half demo for the next one to skip
def load_demo() -> Ontology | None:
    """The new demo, or None if an ontology has its slug already."""
    if Ontology.objects.filter(slug=SLUG).exists():
        return None
    concepts = ContentFile((_FILES / "concepts.csv").read_bytes(), "food-and-drink.csv")
    run_here(create_ontology(SLUG, [concepts], name=NAME, queue=False), quiet=True)
    Ontology.objects.filter(slug=SLUG).update(description=DESCRIPTION)
    ontology = Ontology.objects.get(slug=SLUG)
    for name, content in _tables(ontology).items():
        import_table(ontology, name, content)
    ontology.contexts.filter(name=DEFAULT_CONTEXT).update(description="All food and drink.")
    ontology.contexts.create(
        name="wine fair",
        description="Only wine and the cheese served with it count. No interest passes between the two.",
        surface={"wine": 0, "cheese": 1},
    )
    return Ontology.objects.get(slug=SLUG)


def _tables(ontology: Ontology) -> dict[str, bytes]:
    items = (_FILES / "items.csv").read_bytes()
    concepts_of_item = defaultdict(list)
    for row in csv.DictReader(items.decode().splitlines()):
        concepts_of_item[row["item"]].append(row["concept"])
    tastes = tomllib.loads((_FILES / "tastes.toml").read_text("utf-8"))
    simulation = Simulation(hierarchy_of(snapshot_of(ontology)), tastes, concepts_of_item)
    people = simulation.people()
    events = [*simulation.events(person) for person in people]
    articles = list(csv.DictReader((_FILES / "articles.csv").read_text("utf-8").splitlines()))
    topics = {article["item"]: article["about"] for article in articles}
    events += simulation.reading(topics)
    events.sort(key=lambda event: event.time)
    return {
        "items.csv": items,
        "invented-articles.csv": _article_table(articles, simulation.bylines(topics)),
        "simulated-people.csv": write_table(SimulatedPerson._fields, people, "csv"),
        "simulated-feedback.csv": write_table(SimulatedEvent._fields, events, "csv"),
    }


def _article_table(articles: list[dict[str, str]], bylines: Iterable[tuple[str, int]]) -> bytes:
    """Some articles get no concept, which leaves them to the classifier."""
    rows = [
        (each["item"], each["about"] if each["tagged"] == "yes" else "", each["title"], each["text"], *byline)
        for each, byline in zip(articles, bylines, strict=True)
    ]
    return write_table(["item", "concept", "title", "text", "authors", "year"], rows, "csv")
