from collections import Counter

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from ontology_admin.snapshot import snapshot_of
from propagation.imports import import_table, stage_upload
from propagation.models import Event, Person, Tag


def load(ontology, text, name="table.csv"):
    return import_table(ontology, name, text.encode())


def stage(ontology, text, name="table.csv"):
    return stage_upload(ontology, ContentFile(text.encode(), name))


def log(*rows):
    """A feedback file of (person, concept, day) rows."""
    return "person,concept,time\n" + "".join(f"{who},{what},2024-01-{day:02}\n" for who, what, day in rows)


def events(ontology):
    """How often each person acted on each concept, as readers see it."""
    ids = snapshot_of(ontology).ids
    rows = Event.objects.published(ontology.pk).values_list("person__ident", "concept", "item__ident")
    return Counter((person, item or ids[concept]) for person, concept, item in rows)


def people(ontology):
    return dict(Person.objects.published(ontology.pk).values_list("ident", "attributes"))


def tags(ontology):
    ids = snapshot_of(ontology).ids
    return sorted(
        (item, ids[key])
        for item, key in Tag.objects.published(ontology.pk).values_list("item__ident", "concept")
    )


def stored_files(ontology):
    folder = f"{ontology.uid}/imports"
    return default_storage.listdir(folder)[1] if default_storage.exists(folder) else []
