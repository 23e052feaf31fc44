import shutil

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import connection
from django.test import Client

from core.jobs import run_job
from core.jobs.queue import sweep
from core.models import Job
from obum_site.backup import back_up, restore
from ontology_admin.creating import create_ontology
from ontology_admin.models import Ontology
from propagation.models import Event, Item
from tests.backup.installations import all_files, all_rows, answers, exports, installed
from tests.conftest import WINE, missing
from tests.services import postgres, postgres_programs

AUDIT = "core.AuditEntry"


def indexes():
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        return {table: sorted(connection.introspection.get_constraints(cursor, table)) for table in tables}


def seen(used):
    return answers(used.made.slug, used.at), exports(used.made, used.at)


def test_sqlite_to_postgresql_and_back_changes_nothing(used, tmp_path):
    if not postgres_programs():
        missing("PostgreSQL is not installed")
    with installed(shutil.copytree(used.folder, tmp_path / "original")):
        expected, expected_indexes = used.seen, indexes()
    assert any(expected[0]["profiles"].values()) and expected[0]["search"] and len(expected[0]["history"]) > 2

    def check(entries_added):
        rows = all_rows()
        assert rows[AUDIT][: len(used.rows[AUDIT])] == used.rows[AUDIT]
        assert [entry["action"] for entry in rows[AUDIT][len(used.rows[AUDIT]) :]] == entries_added
        for label, before in used.rows.items():
            assert label == AUDIT or rows[label] == before, label
        assert all_files() == used.files

    def use():
        for found, wanted in zip(seen(used), expected, strict=True):
            for name in wanted:
                assert found[name] == wanted[name], name
        for link in "join", "go", "questionnaire":
            assert Client().get(used.made.links[link]).status_code in (200, 302), link
        assert User.objects.create_user("new").pk > max(user["id"] for user in used.rows["auth.User"])

    with postgres() as url:
        with installed(tmp_path / "on-postgresql", url):
            restore(used.archive)
        with installed(tmp_path / "on-postgresql", url):
            check(["restore"])
            back_up(tmp_path / "second.zip")
            use()
            assert "item_search_all" in indexes()["propagation_item"]
    with installed(tmp_path / "on-sqlite"):
        restore(tmp_path / "second.zip")
    with installed(tmp_path / "on-sqlite"):
        check(["restore", "restore"])
        use()
        assert indexes() == expected_indexes


def test_awkward_values_spent_ids_and_unfinished_jobs_survive(busy, migrated, tmp_path):
    floats = [0.1 + 0.2, 5e-324, 1.7976931348623157e308, 1e22, 3.0]
    events = list(Event.objects.order_by("pk").values_list("pk", flat=True)[: len(floats)])
    for pk, value in zip(events, floats, strict=True):
        Event.objects.filter(pk=pk).update(value=value, fingerprint=-(2**63) + pk)
    Item.objects.filter(pk=busy.ids["item"]).update(text='\\N\t"\r\n\u2028' * 300_000, authors="007")
    spent = User.objects.create_user("gone").pk
    User.objects.filter(pk=spent).delete()
    job = create_ontology("late", [ContentFile(WINE, "wine.csv")], queue=False)
    Job.objects.filter(pk=job.pk).update(state=Job.State.RUNNING, attempt=1)
    before = all_rows()
    back_up(tmp_path / "backup.zip")

    with installed(shutil.copytree(migrated, tmp_path / "new")):
        restore(tmp_path / "backup.zip")
        after = all_rows()
        assert all(after[label] == before[label] for label in ("propagation.Event", "propagation.Item"))
        assert User.objects.create_user("next").pk > spent
        assert Job.objects.get(pk=job.pk).state == Job.State.QUEUED
        sweep()
        run_job(job.pk)
        assert Ontology.objects.get(slug="late").concepts.count() == 10
