"""Keeps what this release writes, for every later release to open: python -m tests.backup.keep_release

Run it once for each release, and commit the new folder below releases/. Never change an older one.
All people and feedback in it are simulated, no account can sign in, and its secret key is no secret.
"""

import json
import os
import sys
import tempfile
import tomllib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import django

from tests.running_site import ROOT

RELEASES = Path(__file__).parent / "releases"
SLUG = "kept"
KEY = "not-a-secret-only-for-the-tests-of-kept-releases"


def keep(target, folder):
    from django.contrib.auth.models import User
    from django.contrib.sessions.models import Session
    from django.core.management import call_command
    from django.db import connection
    from django.utils import timezone

    from core.models import Token
    from obum_site.backup import back_up
    from tests.backup.installations import all_files, all_rows, answers, installed
    from tests.every_feature import InProcess, use_every_feature

    (folder / "secret-key").write_text(KEY)
    with installed(folder):
        call_command("migrate", verbosity=0)
        made = use_every_feature(InProcess(), slug=SLUG)
        at = timezone.now().isoformat()
        expected = {"at": at, "links": made.links, **answers(SLUG, at)}
        User.objects.update(password="!")
        Token.objects.update(expires=timezone.now())
        Session.objects.all().delete()
        expected |= {"files": all_files(), "rows": {label: len(rows) for label, rows in all_rows().items()}}
        target.mkdir(parents=True)
        back_up(target / "backup.zip")
        connection.cursor().execute("VACUUM")
    with ZipFile(target / "data.zip", "w", ZIP_DEFLATED, compresslevel=9) as zipped:
        for name in "obum.sqlite3", "secret-key", *(f"files/{name}" for name in expected["files"]):
            zipped.write(folder / name, name)
    (target / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "DATABASE_URL": ""}
    django.setup()
    from django.test.utils import setup_test_environment

    setup_test_environment()
    release = RELEASES / tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    if release.exists():
        sys.exit(f"Release {release.name} is kept already.")
    with tempfile.TemporaryDirectory() as scratch:
        keep(release, Path(scratch))
