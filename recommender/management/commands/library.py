from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import orjson
from django.core.files.base import ContentFile
from django.core.management import BaseCommand

from core.jobs import run_here
from ontology_admin.access import ontology_named
from ontology_admin.formats.reading import load_files
from ontology_admin.models import Ontology
from propagation.profiles.groups import person_named
from recommender.library import add_url, allowed_hosts, search_items
from recommender.library.api import found_as_json
from recommender.library.fetching import allow_hosts
from recommender.library.importing import start_documents
from recommender.library.watching import start_logs


class Command(BaseCommand):
    help = "Add documents or access logs to an ontology's library, or search it. Prints JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add documents, BibTeX files, archives or folders")
        logs = actions.add_parser("logs", help="import access logs as browse events")
        fetch = actions.add_parser("fetch", help="add the document at a URL")
        search = actions.add_parser("search", help="search the items")
        hosts = actions.add_parser("hosts", help="show or replace the hosts that may be fetched from")
        for each in add, logs:
            each.add_argument("files", metavar="FILE", nargs="+")
        for each in add, fetch, search:
            each.add_argument("--topic", metavar="CONCEPT")
        logs.add_argument("--site", default="", help="the site whose paths a web server's log holds")
        logs.add_argument("--add-people", action="store_true", help="make people of unknown user names")
        fetch.add_argument("url", metavar="URL")
        search.add_argument("query", metavar="QUERY")
        search.add_argument("--person", help="re-rank by this person's profile")
        search.add_argument("--limit", type=int, default=20)
        hosts.add_argument("--set", dest="hosts", metavar="HOST", nargs="*", help="none turns fetching off")

    def handle(self, *, slug: str, action: str, **options: Any) -> None:
        answer = ACTIONS[action](ontology_named(slug), **options)
        self.stdout.write(orjson.dumps(answer, option=orjson.OPT_INDENT_2).decode())


def _files(names: list[str]) -> list[ContentFile[bytes]]:
    paths = [file for name in map(Path, names) for file in (_files_below(name) if name.is_dir() else [name])]
    return [ContentFile(data, name) for name, data in load_files(paths)]


def _files_below(folder: Path) -> list[Path]:
    visible = (path for path in folder.rglob("*") if "/." not in f"/{path.relative_to(folder)}")
    return sorted(filter(Path.is_file, visible))


def _add(ontology: Ontology, files: list[str], topic: str | None, **_: Any) -> Any:
    return run_here(start_documents(ontology, _files(files), concept=topic, queue=False)).result


def _logs(ontology: Ontology, files: list[str], site: str, add_people: bool, **_: Any) -> Any:
    return run_here(start_logs(ontology, _files(files), site=site, add_people=add_people, queue=False)).result


def _fetch(ontology: Ontology, url: str, topic: str | None, **_: Any) -> Any:
    item = add_url(ontology, url, concept=topic)
    return {"id": item.pk, "item": item.ident, "title": item.title}


def _search(
    ontology: Ontology, query: str, topic: str | None, person: str | None, limit: int, **_: Any
) -> Any:
    reader = person_named(ontology, person) if person else None
    return found_as_json(search_items(ontology, query, topic=topic, person=reader, limit=limit))


def _hosts(ontology: Ontology, hosts: list[str] | None, **_: Any) -> Any:
    return {"hosts": allowed_hosts(ontology) if hosts is None else allow_hosts(ontology, hosts)}


ACTIONS: dict[str, Any] = {"add": _add, "logs": _logs, "fetch": _fetch, "search": _search, "hosts": _hosts}
