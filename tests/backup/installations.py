"""Several installations in one process, and what can be seen of each."""

import gc
import hashlib
from contextlib import contextmanager
from pathlib import Path

import environ
from django.apps import apps
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db import connections
from django.db.utils import ConnectionHandler
from django.test import override_settings

from core.memo import Memo
from obum_site import installation
from obum_site.backup.saving import LEFT_OUT
from obum_site.exports.tables import KINDS, table_of
from ontology_admin.models import Ontology
from tests.every_feature import InProcess

SQLITE_OPTIONS = {"transaction_mode": "IMMEDIATE", "timeout": 5, "init_command": "PRAGMA journal_mode=WAL"}


@contextmanager
def installed(folder, database_url=None):
    """This process as if started with that OBUM_DATA_DIR and DATABASE_URL."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    sqlite = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": folder / "obum.sqlite3",
        "OPTIONS": SQLITE_OPTIONS,
    }
    database = environ.Env.db_url_config(database_url) if database_url else sqlite
    usual, own = connections["default"], ConnectionHandler({"default": database})["default"]
    usual_settings = connections.settings["default"]
    connections["default"], connections.settings["default"] = own, own.settings_dict
    _forget()
    try:
        key = installation.secret_key(folder)
        with override_settings(DATA_DIR=folder, MEDIA_ROOT=folder / "files", SECRET_KEY=key):
            yield folder
    finally:
        own.close()
        connections["default"], connections.settings["default"] = usual, usual_settings
        _forget()


_memos = []


def _forget():
    """Otherwise a copy would answer from what was computed for its original."""
    ContentType.objects.clear_cache()
    if len(_memos) < 10:
        _memos[:] = [each for each in gc.get_objects() if type(each) is Memo]
    for memo in _memos:
        memo._values.clear()


def all_rows():
    """Read through today's models, which the backup does not use."""
    models = apps.get_models(include_auto_created=True)
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in models
        if model._meta.db_table not in LEFT_OUT and not model.__module__.startswith("tests.")
    }


def all_files():
    paths = [path for path in sorted(settings.MEDIA_ROOT.rglob("*")) if path.is_file()]
    return {
        str(path.relative_to(settings.MEDIA_ROOT)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in paths
        if "cache" not in path.relative_to(settings.MEDIA_ROOT).parts and path.name != ".installation"
    }


def answers(slug, at):
    """Everyone's profile in every context, the history, and a search, as the API gives them."""
    ontology, admin = Ontology.objects.get(slug=slug), InProcess().admin()

    def get(path, **query):
        return admin.expect("GET", f"/api/v1/ontologies/{slug}/{path}", **query).json()

    def profile(context, person):
        interests = get("profile/", person=person, context=context, at=at)["interests"]
        return {each["concept"]: each["interest"] for each in interests}

    people = list(ontology.people.published(ontology.pk).order_by("pk").values_list("ident", flat=True))
    return {
        "profiles": {
            f"{person} in {context.name}": profile(context.name, person)
            for context in ontology.contexts.all()
            for person in people[:4] + people[-1:]
        },
        "history": [get(f"revisions/{number}/") for number in range(1, ontology.revision + 1)],
        "search": sorted(item["id"] for item in get("library/search/", q="barbera")["items"]),
    }


def exports(made, at):
    ontology = Ontology.objects.get(slug=made.slug)
    choices = {"at": at, "top": 0} | {name: made.ids[name] for name in ("questionnaire", "run", "trial")}
    tables = {}
    for name, kind in KINDS.items():
        options = {option: value for option, value in choices.items() if option in kind.options}
        if name == "run_grid":
            options["run"] = made.ids["sweep"]
        table = table_of(ontology, name, **options)
        tables[name] = [repr(list(row)) for row in (table.header, *table.rows)]
    return tables
