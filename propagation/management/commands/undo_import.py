from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from core.errors import InputError
from core.jobs import run_here
from ontology_admin.access import ontology_named
from propagation.imports import start_undo
from propagation.imports.reports import imports_of


class Command(BaseCommand):
    help = "Undo an import, keeping the rows that another also supplied. Without an ID, list the imports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("import_id", metavar="ID", type=int, nargs="?")

    def handle(self, *, slug: str, import_id: int | None, **_: Any) -> None:
        imports = imports_of(ontology_named(slug))
        if import_id is None:
            for batch in imports.iterator():
                self.stdout.write(f"{batch.pk}\t{batch.state}\t{batch.kind}\t{batch.accepted}\t{batch}")
        elif chosen := imports.filter(pk=import_id).first():
            run_here(start_undo(chosen, queue=False))
        else:
            raise InputError(f"{slug} has no import {import_id}. Leave the ID out to list them.")
