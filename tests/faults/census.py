"""Counts of what an installation holds. These run in a process that has its settings."""

from collections import Counter
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from django.apps import apps
from django.conf import settings

from core.jobs import JobKind
from ontology_admin.models import Concept, Ontology, Revision
from propagation.models import Event, Item, Person, Tag

PACKAGES = ("core", "ontology_admin", "propagation", "recommender", "studies", "obum_site")
# Showings differ by design: a weekly mail whose worker dies while sending it is dropped, never sent twice.
UNCOUNTED = {"core.Heartbeat", "core.Tally", "core.Token", "deployment.Agreement", "recommender.Showing"}


def job_kinds():
    modules = [
        import_module(found.name)
        for package in PACKAGES
        for found in walk_packages(import_module(package).__path__, f"{package}.")
        if "job_kind(" in Path(found.module_finder.find_spec(found.name).origin).read_text()
    ]
    return {value.name for module in modules for value in vars(module).values() if isinstance(value, JobKind)}


def visible():
    published = {"batch__version__isnull": False}
    return {
        "concepts": Concept.objects.filter(ontology__revision__gt=0).count(),
        "revisions": Revision.objects.count(),
        "events": Event.objects.filter(duplicate=False, **published).count(),
        **{model.__name__: model.objects.filter(**published).count() for model in (Person, Item, Tag)},
    }


def everything(slug):
    """The rows of each table, hidden ones too, and the files in each of an ontology's folders."""
    models = [model for model in apps.get_models() if model.__module__.partition(".")[0] in PACKAGES]
    rows = {m._meta.label: m._base_manager.count() for m in models if m._meta.label not in UNCOUNTED}
    folder = Path(settings.MEDIA_ROOT, str(Ontology.objects.get(slug=slug).uid))
    files = Counter(f"{path.relative_to(folder).parts[0]}/" for path in folder.rglob("*") if path.is_file())
    return rows | files
