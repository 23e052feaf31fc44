from typing import Any

from django.core.management import BaseCommand

from obum_site.demo.loading import SLUG, load_demo


class Command(BaseCommand):
    help = "Load the demo, a food and drink hierarchy with simulated people, unless it is there already."

    def handle(self, *args: Any, **options: Any) -> None:
        loaded = load_demo()
        if options["verbosity"]:
            self.stdout.write(f"Loaded “{SLUG}”." if loaded else f"“{SLUG}” exists already and is unchanged.")
