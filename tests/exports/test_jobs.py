import hashlib
import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from core.errors import InputError
from core.models import AuditEntry
from core.tables import writing
from obum_site.exports import formats, jobs
from obum_site.exports.folders import exports_folder, scratch_folder
from obum_site.exports.keeping import delete_expired, delete_exports
from obum_site.exports.tables import feedback
from obum_site.models import Export
from propagation.imports import import_table, undo_import


@pytest.fixture
def admin(client_as):
    return client_as("admin")


@pytest.fixture
def address(used):
    return f"/api/v1/ontologies/{used.slug}/exports/"


def files(ontology):
    folder = exports_folder(ontology.uid)
    places = [scratch_folder(folder), scratch_folder(default_storage.path(folder))]
    return [path for place in places for path in place.rglob("*") if path.is_file()]


def after_first(monkeypatch, holder, name, interfere):
    """Calls `interfere` once, just after the first call of a function."""
    real, waiting = getattr(holder, name), [interfere]

    def wrapped(*arguments, **options):
        result = real(*arguments, **options)
        if waiting:
            waiting.pop()()
        return result

    monkeypatch.setattr(holder, name, wrapped)


def test_an_export_by_api_is_described_audited_and_deleted(transactional_db, used, admin, address, run_jobs):
    asked = {"kind": "profiles", "top": 2, "cohort": "name=Name 3"}
    own = f"{address}{admin.post(address, asked, format='json').json()['id']}/"
    assert admin.get(f"{own}file/").status_code == 409
    run_jobs()
    answer, about = admin.get(f"{own}file/"), admin.get(f"{own}about/").json()
    content = b"".join(answer.streaming_content)
    assert "wine-profiles-r1-v2.csv" in answer["Content-Disposition"]
    assert (about["revision"], about["rows"], about["parameters"]["k"]) == (1, 2, 1)
    assert about["sha256"] == hashlib.sha256(content).hexdigest()
    assert [each["state"] for each in admin.get(address).json()] == ["done"]
    logged = AuditEntry.objects.filter(action__in=["export", "download"], username=admin.user.username)
    assert sorted(entry.action for entry in logged if "Name 3" not in entry.detail) == ["download", "export"]
    assert admin.delete(own).status_code == 204
    assert not files(used)


def test_only_admins_of_the_ontology_reach_an_export(
    used, admin, address, client_as, make_ontology, run_jobs
):
    number, other = admin.post(address, {"kind": "people"}).json()["id"], make_ontology()
    run_jobs()
    assert client_as("researcher").get(f"{address}{number}/file/").status_code == 403
    elsewhere = f"/api/v1/ontologies/{other.slug}/exports/{number}/file/"
    assert client_as("admin", other).get(elsewhere).status_code == 404


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"kind": "events", "pseudonym": True}, "no option “pseudonym”"),
        ({"kind": "items", "pseudonyms": True}, "does not apply"),
        ({"kind": "events", "format": "turtle"}, "Only profiles"),
        ({"kind": "events", "cohort": "x"}, "no cohort"),
        ({"kind": "profiles", "at": "soon"}, "not a time"),
        ({"kind": "profiles", "context": "x"}, "no context"),
        ({"kind": "profiles", "top": -1}, "top:"),
        ({"kind": "distances", "branch": "cider"}, "cider"),
        ({"kind": "run_people", "run": 9}, "no run 9"),
    ],
)
def test_a_bad_request_starts_nothing(admin, address, asked, message):
    answer = admin.post(address, asked, format="json")
    assert (answer.status_code, Export.objects.count()) == (400, 0)
    assert message in answer.json()["detail"]


@pytest.mark.parametrize(
    ("limit", "kind", "message"),
    [
        ("SHEET_ROWS", "events", "at most 10 rows"),
        ("SHEET_ROWS", "people", "at most 10 rows"),
        ("SHEET_COLUMNS", "distances", "at most 11 columns"),
        ("SHEET_CELL_CHARACTERS", "events", "Row 2 has a text that is too long"),
    ],
)
def test_what_excel_cannot_hold_is_refused(used, exported, monkeypatch, limit, kind, message):
    monkeypatch.setattr(writing, limit, 11)
    with pytest.raises(InputError, match=message):
        exported(used, kind, "xlsx")
    assert not files(used)


@pytest.mark.parametrize("as_format", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "moment",
    [(feedback, "written"), (formats, "write"), (default_storage, "save"), (jobs, "_publish")],
    ids=lambda m: m[1],
)
def test_an_erasure_at_any_moment_leaves_no_file(
    transactional_db, used, run_jobs, monkeypatch, moment, as_format
):
    after_first(monkeypatch, *moment, transaction.atomic(lambda: delete_exports(used)))
    export = jobs.start_export(used, "events", as_format, {}, queue=False)
    run_jobs()
    export.job.refresh_from_db()
    assert not files(used)
    assert not Export.objects.exists()
    assert export.job.state == ("done" if moment[1] == "_publish" else "cancelled")


def test_an_export_begins_again_if_an_import_is_undone(used, exported, monkeypatch):
    before = exported(used, "events")
    batch = import_table(used, "more.csv", b"person,concept\ngone,red\n")
    after_first(monkeypatch, formats, "write", lambda: undo_import(batch))
    assert exported(used, "events") == before
    assert len(files(used)) == 2


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite locks the whole database")
def test_others_write_while_rows_stream(transactional_db, used, exported, monkeypatch):
    def write_elsewhere():
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0)) as other, other:
            other.execute("UPDATE ontology_admin_ontology SET name = 'Renamed'")

    monkeypatch.setattr(feedback, "PAGE_EVENTS", 5)
    after_first(monkeypatch, feedback, "written", write_elsewhere)
    assert exported(used, "events").count(b"\n") == 61
    used.refresh_from_db()
    assert used.name == "Renamed"


def test_expired_and_abandoned_files_go(transactional_db, used, admin, address, exported):
    exported(used, "people")
    Export.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert admin.get(f"{address}{Export.objects.get().pk}/file/").status_code == 404
    kept = exported(used, "events")
    default_storage.save(f"{exports_folder(used.uid)}/lost/file", ContentFile(b"007"))
    (half := scratch_folder(exports_folder(used.uid)) / "killed").mkdir()
    (half / "data").write_text("007")
    delete_expired()
    assert [path.read_bytes() for path in files(used)] == [kept]


def test_the_command_writes_the_file_and_keeps_no_copy(transactional_db, used, tmp_path):
    call_command("export", used.slug, "profiles", str(tmp_path / "top.JSONL"), "--top=1", "--pseudonyms")
    assert len((tmp_path / "top.JSONL").read_text().splitlines()) == 12
    assert json.loads((tmp_path / "top.JSONL.about.json").read_text())["options"]["pseudonyms"]
    assert not files(used)
    for arguments, message in (["top.txt"], "no format"), (["top.csv", "--top=x"], "--top: A valid integer"):
        with pytest.raises(InputError, match=message):
            call_command("export", used.slug, "profiles", str(tmp_path / arguments[0]), *arguments[1:])
