from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.management import BaseCommand

from core.jobs import run_here
from ontology_admin.creating import create_ontology
from ontology_admin.formats import ReadOptions
from ontology_admin.formats.reading import load_files


class Command(BaseCommand):
    help = "Import files as one new ontology, and print the report."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the ontology's name in addresses")
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--name", default="")
        parser.add_argument("--part-of", action="store_true", help="also treat part-of as hierarchy")
        parser.add_argument("--no-instances", action="store_true", help="leave instances out")

    def handle(self, *args: Any, **options: Any) -> None:
        files = [ContentFile(content, Path(name).name) for name, content in load_files(options["files"])]
        reading = ReadOptions(part_of=options["part_of"], instances=not options["no_instances"])
        job = create_ontology(options["slug"], files, name=options["name"], options=reading, queue=False)
        report = run_here(job).result
        self.stdout.write(f"format: {report['format']}")
        for name, number in report["counts"].items():
            self.stdout.write(f"{name.replace('_', ' ')}: {number:,}")
        for warning in report["warnings"]:
            self.stderr.write(f"warning: {warning}")
