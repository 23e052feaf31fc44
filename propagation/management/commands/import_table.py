from argparse import ArgumentParser
from typing import Any

import orjson
from django.core.files.base import ContentFile
from django.core.management import BaseCommand

from core.errors import InputError
from core.jobs import run_here
from ontology_admin.access import ontology_named
from ontology_admin.formats.reading import load_files
from propagation.imports import start_import
from propagation.imports.reports import unweighted_actions
from propagation.imports.staging import stage_uploads
from propagation.reading import Interpretation


class Command(BaseCommand):
    help = "Import tables of feedback, items or people. Prints a line of JSON for each."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("files", metavar="FILE", nargs="+")
        parser.add_argument(
            "--interpretation",
            metavar="JSON",
            default="{}",
            help='corrections, as in {"date_order": "day-first"}',
        )

    def handle(self, *, slug: str, files: list[str], interpretation: str, **_: Any) -> None:
        ontology = ontology_named(slug)
        try:
            chosen = Interpretation.from_json(orjson.loads(interpretation))
        except orjson.JSONDecodeError as error:
            raise InputError(f"--interpretation is not JSON: {error}.") from None
        batches = stage_uploads(
            ontology, [ContentFile(data, name) for name, data in load_files(files)], None, chosen
        )
        for summary in run_here(start_import(batches, queue=False)).result["imports"]:
            self.stdout.write(orjson.dumps(summary).decode())
        for batch in batches:
            batch.refresh_from_db()
            if batch.report["warning"]:
                self.stderr.write(f"{batch.name}: {batch.report['warning']}")
            for kind in batch.report["rejections"]:
                self.stderr.write(
                    f"{batch.name}: {kind['count']:,} rejected, as line {kind['line']}: {kind['reason']}."
                )
        for context, actions in unweighted_actions(ontology):
            self.stderr.write(
                f"Without a weight in the context {context.name}, these have no effect: {', '.join(actions)}."
            )
