from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from core.errors import InputError
from core.jobs import run_here
from obum_site.privacy.erasing import erase_person
from obum_site.privacy.holdings import counts_of, require_held
from ontology_admin.access import ontology_named


class Command(BaseCommand):
    help = "Erase a person for good. Without --yes, only list what is held about them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("person", metavar="PERSON", help="The person's id.")
        parser.add_argument("--yes", action="store_true", help="Erase. This cannot be undone.")

    def handle(self, *, slug: str, person: str, yes: bool, **_: Any) -> None:
        ontology = ontology_named(slug)
        require_held(ontology, person)
        if not yes:
            for held in counts_of(ontology, person):
                self.stdout.write(f"{held['rows']}\t{held['title']}")
            raise InputError("Nothing was erased. Add --yes to erase this for good.")
        job = run_here(erase_person(ontology, person, None, queue=False))
        self.stdout.write(" ".join(["Erased.", *job.result["remarks"]]))
