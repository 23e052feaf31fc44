import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from zipfile import ZipFile

import orjson
import pytest
from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from core.errors import InputError
from obum_site.backup import restore
from obum_site.backup.emptiness import require_empty
from obum_site.backup.files import placing
from obum_site.demo.loading import load_demo
from ontology_admin.models import Ontology
from propagation.imports import import_table
from tests.backup.installations import all_files, all_rows, installed
from tests.running_site import ROOT, Site


def rewritten(archive, target, change):
    """A well-formed zip file whose members and manifest went through `change`."""
    with ZipFile(archive) as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()}
    manifest = orjson.loads(members["obum-backup.json"])
    change(members, manifest)
    with ZipFile(target, "w") as zipped:
        for name, content in (members | {"obum-backup.json": orjson.dumps(manifest)}).items():
            zipped.writestr(name, content)
    return target


def test_a_site_started_once_is_replaced_whole_or_not_at_all(used, migrated, tmp_path):
    with installed(shutil.copytree(migrated, tmp_path / "data")) as folder:
        demo = load_demo()
        User.objects.create_superuser("admin")
        for work, cause in [
            (lambda: User.objects.create_user("ann"), "the account “ann”"),
            (lambda: Ontology.objects.create(slug="mine"), "the ontology “mine”"),
            (lambda: import_table(demo, "real.csv", b"person,concept\nann,wine\n"), "somebody has worked"),
            (lambda: demo.contexts.create(name="mine"), "somebody has worked"),
        ]:
            with pytest.raises(InputError, match=cause), transaction.atomic():
                work()
                require_empty(apps)

        def fail_last(step):
            if step == "Committing":
                raise OSError(28, "No space left on device")

        before = all_rows(), all_files(), (folder / "secret-key").read_text()
        with pytest.raises(InputError, match=r"No space left.*Nothing was changed"):
            restore(used.archive, fail_last)
        assert (all_rows(), all_files(), (folder / "secret-key").read_text()) == before

        restore(used.archive)
        assert all_rows()["ontology_admin.Ontology"] == used.rows["ontology_admin.Ontology"]
        assert all_files() == used.files
        assert (folder / "secret-key").read_text() == (used.folder / "secret-key").read_text()


def test_an_installation_in_use_is_refused(used, busy):
    before = all_rows()
    with pytest.raises(InputError, match="not empty: it has the ontology"):
        restore(used.archive)
    assert all_rows() == before


def test_an_open_database_is_refused(used, migrated, tmp_path):
    folder = shutil.copytree(migrated, tmp_path / "data")
    with closing(sqlite3.connect(folder / "obum.sqlite3")) as running_site, installed(folder):
        running_site.execute("SELECT * FROM core_job")
        with pytest.raises(InputError, match="Stop OBUM"):
            restore(used.archive)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda members, manifest: manifest["migrations"].append(["core", "0999_later"]), "newer release"),
        (lambda members, manifest: manifest.update(format=2), "newer release"),
        (lambda members, manifest: manifest.pop("files"), "no readable"),
        (lambda members, manifest: members.pop("tables/auth_user.jsonl"), "auth_user.jsonl is missing"),
        (lambda members, manifest: manifest["tables"].pop("auth_user"), "not those of its migrations"),
        (lambda members, manifest: members.update({"tables/auth_user.jsonl": b""}), "has 0 rows"),
    ],
)
def test_an_archive_that_does_not_fit_is_refused(used, migrated, tmp_path, change, cause):
    with installed(shutil.copytree(migrated, tmp_path / "data")):
        with pytest.raises(InputError, match=cause):
            restore(rewritten(used.archive, tmp_path / "bad.zip", change))
        assert not Ontology.objects.exists() and not all_files()


def test_a_cut_archive_or_another_file_is_refused(used, tmp_path):
    whole = used.archive.read_bytes()
    with installed(tmp_path / "data"):
        for content in b"", b"person,concept\n", whole[: len(whole) // 2], whole[:-30]:
            (tmp_path / "bad.zip").write_bytes(content)
            with pytest.raises(InputError, match="damaged, cut short or not an OBUM backup"):
                restore(tmp_path / "bad.zip")


def test_another_key_in_the_environment_is_refused(used, tmp_path, monkeypatch):
    monkeypatch.setenv("OBUM_SECRET_KEY", "another key")
    with installed(tmp_path), pytest.raises(InputError, match="--keep-key"):
        restore(used.archive)


def test_files_of_a_killed_restore_go_and_those_of_another_installation_stay(used, tmp_path):
    first, second, third = list(used.files)[:3]
    with installed(tmp_path), ZipFile(used.archive) as zipped:
        killed = placing(zipped, [first, second])
        killed.__enter__().add()
        (settings.MEDIA_ROOT / first).write_bytes(b"half")
        with placing(zipped, [first]) as files:
            files.add()
        assert all_files() == {first: used.files[first]}

        default_storage.save(third, ContentFile(b"somebody else's"))
        before = all_files()
        with (
            pytest.raises(InputError, match="another file"),
            placing(zipped, [first, second, third]) as files,
        ):
            files.add()
        with pytest.raises(KeyboardInterrupt), placing(zipped, [first, second]) as files:
            files.add()
            raise KeyboardInterrupt
        assert all_files() == before


@pytest.mark.drill
def test_commands_back_up_a_running_site_and_a_killed_restore_changes_nothing(tmp_path):
    old, new, archive = Site(tmp_path / "old"), Site(tmp_path / "new"), tmp_path / "backup.zip"
    profile = "ontologies/demo/profile/?person=ann&at=2030-01-01"
    with old.serving("--workers", "1"):
        old.call(
            "POST", "ontologies/demo/feedback/", [{"person": "ann", "concept": "wine", "action": "like"}]
        )
        expected = old.call("GET", profile)
        assert "Wrote" in old.command("backup", archive)
    command = [sys.executable, ROOT / "manage.py", "restore", archive]
    with new.serving("--workers", "1"):
        new.settle(quiet=4)
        refused = subprocess.run(command, env=new.environment, capture_output=True, text=True)
        assert refused.returncode and "Stop OBUM" in refused.stderr
    with installed(new.folder / "data"):
        before = all_rows()
    for step in "Checking", "Loading", "Storing":
        with subprocess.Popen(command, env=new.environment, stderr=subprocess.PIPE, text=True) as restoring:
            next(line for line in restoring.stderr if line.startswith(step))
            restoring.kill()
        with installed(new.folder / "data"):
            assert all_rows() == before
    with subprocess.Popen(command, env=new.environment, stderr=subprocess.PIPE, text=True) as restoring:
        next(line for line in restoring.stderr if line.startswith("Committing"))
        restoring.terminate()  # too late to stop it
    assert restoring.returncode == 0
    new.token = old.token
    with new.serving("--workers", "1"):
        assert new.call("GET", profile) == expected


@pytest.mark.drill
def test_any_changed_byte_is_refused_or_harmless(used, migrated, tmp_path):
    whole, pick = used.archive.read_bytes(), random.Random(0)
    for turn in range(100):
        damaged = bytearray(whole)
        damaged[pick.randrange(len(whole))] ^= 1 << pick.randrange(8)
        (tmp_path / "bad.zip").write_bytes(damaged)
        with installed(shutil.copytree(migrated, tmp_path / str(turn))):
            try:
                restore(tmp_path / "bad.zip")
            except InputError as error:
                assert "damaged" in str(error)
                assert not Ontology.objects.exists() and not all_files()
            else:
                assert all_files() == used.files
                assert all_rows() | {"core.AuditEntry": []} == used.rows | {"core.AuditEntry": []}
