from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from core.errors import InputError
from ontology_admin.access import ontology_named
from ontology_admin.curation.exporting import export_ontology
from ontology_admin.formats import EXPORT_FORMATS


class Command(BaseCommand):
    help = "Write an ontology to a file, and list on standard error what the format leaves out."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--as", choices=list(EXPORT_FORMATS), required=True)
        parser.add_argument("--revision", type=int, help="by default, the latest")

    def handle(self, *args: Any, **options: Any) -> None:
        export = export_ontology(ontology_named(options["slug"]), options["as"], options["revision"]).export
        try:
            options["file"].write_bytes(export.content)
        except OSError as error:
            raise InputError(f"{options['file']} cannot be written: {error.strerror}.") from None
        for sentence in export.left_out:
            self.stderr.write(f"left out: {sentence}")
