"""Whatever an earlier release wrote opens whole. keep_release.py makes the files."""

import json
import shutil
from zipfile import ZipFile

import orjson
import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.test import Client

from core.bulk import insert_rows
from obum_site.backup import back_up, restore, schema
from obum_site.backup.databases import database_of
from obum_site.backup.rows import columns_of
from obum_site.deployment.agreement import require_agreement
from tests.backup.installations import all_files, all_rows, answers, installed
from tests.backup.keep_release import RELEASES, SLUG
from tests.services import postgres

EVERY_RELEASE = sorted(RELEASES.iterdir())
GROWING = {"core.AuditEntry", "auth.Permission", "contenttypes.ContentType"}
# The last state before there were backups.
FIRST_MIGRATIONS = {
    *((app, "0001_initial") for app in ("core", "ontology_admin", "propagation", "recommender", "studies")),
    ("recommender", "0002_full_text_index"),
}


def check(release, *, whole=True):
    expected = json.loads((release / "expected.json").read_text("utf-8"))
    if whole:
        rows = all_rows()
        for label, count in expected["rows"].items():
            assert len(rows[label]) >= count if label in GROWING else len(rows[label]) == count, label
    assert all_files() == expected["files"]
    found = answers(SLUG, expected["at"])
    assert found["profiles"].keys() == expected["profiles"].keys()
    for name, profile in expected["profiles"].items():
        assert found["profiles"][name] == pytest.approx(profile, abs=1e-6), name
    for now, then in zip(found["history"], expected["history"], strict=True):
        assert {field: now[field] for field in then} == then
    assert found["search"] == expected["search"]
    if whole:
        assert {Client().get(expected["links"][link]).status_code for link in ("join", "go")} == {302}


@pytest.mark.parametrize("release", EVERY_RELEASE, ids=lambda release: release.name)
def test_its_archive_restores(release, migrated, tmp_path):
    with installed(shutil.copytree(migrated, tmp_path, dirs_exist_ok=True)):
        restore(release / "backup.zip")
    with installed(tmp_path):
        check(release)


@pytest.mark.parametrize("release", EVERY_RELEASE, ids=lambda release: release.name)
def test_its_data_folder_migrates(release, tmp_path):
    with ZipFile(release / "data.zip") as zipped:
        zipped.extractall(tmp_path)
    with installed(tmp_path):
        call_command("migrate", verbosity=0, skip_checks=True)
        check(release)


def fill_first_schema(release, folder):
    """The release's data, in the tables and columns that the first migrations made."""
    with ZipFile(release / "backup.zip") as zipped, database_of(connection).alone():
        manifest = orjson.loads(zipped.read("obum-backup.json"))
        ours = {app for app, _ in FIRST_MIGRATIONS} | {"obum_site", "deployment", "privacy"}
        first = FIRST_MIGRATIONS | {(app, name) for app, name in manifest["migrations"] if app not in ours}
        schema.migrate_to(first)
        assert set(MigrationRecorder(connection).applied_migrations()) == first
        for table, model in schema.tables_of(schema.apps_after(first, "It")).items():
            fields, columns = columns_of(model), manifest["tables"][table]["columns"]
            rows = [row for line in zipped.open(f"tables/{table}.jsonl") for row in orjson.loads(line)]
            values = [[stored(fields[name], row[columns.index(name)]) for name in fields] for row in rows]
            insert_rows(model, [field.name for field in fields.values()], values)
        zipped.extractall(folder, [f"files/{name}" for name in manifest["files"]])


def stored(field, value):
    is_time = field.get_internal_type() == "DateTimeField"
    return field.get_db_prep_save(value, connection) if is_time else value


def test_a_database_from_before_backups_migrates_and_so_does_its_backup(migrated, tmp_path):
    release = RELEASES / "0.1.0"
    with installed(tmp_path / "old") as folder:
        fill_first_schema(release, folder)
        back_up(tmp_path / "old.zip")
        call_command("migrate", verbosity=0, skip_checks=True)
        check(release, whole=False)
    with installed(shutil.copytree(migrated, tmp_path / "new")):
        restore(tmp_path / "old.zip")
        check(release, whole=False)


@pytest.mark.drill
def test_an_earlier_archive_replaces_a_started_postgresql_site(tmp_path):
    release = RELEASES / "0.1.0"
    with installed(tmp_path / "old") as folder:
        fill_first_schema(release, folder)
        back_up(tmp_path / "old.zip")
    with postgres() as url:
        with installed(tmp_path / "new", url):
            call_command("migrate", verbosity=0)
            User.objects.create_superuser("admin")
            require_agreement()
            restore(tmp_path / "old.zip")
        with installed(tmp_path / "new", url):
            require_agreement()
            check(release, whole=False)
