from argparse import ArgumentParser
from typing import Any

from obum_site.backup import restore
from obum_site.backup.command import ArchiveCommand


class Command(ArchiveCommand):
    help = "Restore a backup into an empty installation, on either database. The site must be stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--keep-key",
            action="store_true",
            help="keep this installation's secret key; links in mail that was sent stop working",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        manifest = restore(options["file"], self.say, keep_key=options["keep_key"])
        self.stdout.write(
            f"Restored the site as it was at {manifest.created} ({manifest.summary}).\n"
            "Start it with `serve`, and sign in with an account of that site."
        )
