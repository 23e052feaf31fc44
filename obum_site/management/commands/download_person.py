from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from obum_site.privacy.downloading import archive_of
from obum_site.privacy.holdings import require_held
from ontology_admin.access import ontology_named


class Command(BaseCommand):
    help = "Write all that is held about a person to a ZIP file of CSV tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("person", metavar="PERSON", help="The person's id.")
        parser.add_argument("--out", metavar="FILE", type=Path, required=True)

    def handle(self, *, slug: str, person: str, out: Path, **_: Any) -> None:
        ontology = ontology_named(slug)
        require_held(ontology, person)
        archive = archive_of(ontology, person, None)
        out.touch(mode=0o600)
        out.write_bytes(archive)
