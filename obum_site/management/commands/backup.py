from typing import Any

from obum_site.backup import back_up
from obum_site.backup.command import ArchiveCommand


class Command(ArchiveCommand):
    help = "Write the database, the stored files and the secret key to one archive. The site may be running."

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        manifest = back_up(path, self.say)
        self.stdout.write(f"Wrote {path}, {path.stat().st_size / 1e6:,.1f} MB ({manifest.summary}).")
