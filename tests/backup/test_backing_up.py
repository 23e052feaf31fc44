import stat
from zipfile import ZipFile

import orjson
import pytest
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from core.errors import InputError
from core.models import AuditEntry
from obum_site.backup import back_up, saving
from obum_site.backup.databases import Database
from ontology_admin.creating import delete_ontology
from ontology_admin.models import Ontology, SourceFile
from tests.backup.installations import all_files, installed


def column(archive, table, name):
    with ZipFile(archive) as zipped:
        place = orjson.loads(zipped.read("obum-backup.json"))["tables"][table]["columns"].index(name)
        return [row[place] for line in zipped.open(f"tables/{table}.jsonl") for row in orjson.loads(line)]


def files_in(archive):
    with ZipFile(archive) as zipped:
        return {name[6:]: zipped.read(name) for name in zipped.namelist() if name.startswith("files/")}


def test_the_archive_is_private_audited_and_without_sessions_caches_or_strays(busy, tmp_path):
    wanted = set(all_files())
    default_storage.save(f"{Ontology.objects.get().uid}/cache/events.npz", ContentFile(b"derived"))
    default_storage.save("00000000-0000-0000-0000-000000000000/sources/x", ContentFile(b"deleted"))
    archive = tmp_path / "backup.zip"
    back_up(archive)
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    assert set(files_in(archive)) == wanted
    assert column(archive, "django_session", "session_key") == []
    assert "backup.zip" in AuditEntry.objects.filter(action="backup").latest("pk").detail


def test_writers_go_on_and_what_they_delete_meanwhile_is_in_the_archive(busy, used, tmp_path):
    def interfere(step):
        if step == "Writing tables":
            delete_ontology(Ontology.objects.get())

    back_up(tmp_path / "backup.zip", interfere)
    assert not Ontology.objects.exists() and not all_files()
    assert set(files_in(tmp_path / "backup.zip")) == set(used.files)
    assert len(column(tmp_path / "backup.zip", "propagation_event", "id")) == len(
        used.rows["propagation.Event"]
    )


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("times", [1, 99])
def test_a_file_replaced_at_the_moment_of_the_snapshot_matches_its_row(
    busy, tmp_path, monkeypatch, when, times
):
    begin, turns = Database.begin_snapshot, iter(range(times))

    def replace_file():
        if (turn := next(turns, None)) is not None:
            source = SourceFile.objects.first()
            old, source.name = source.file.name, f"turn {turn}"
            source.file.save("source", ContentFile(source.name))
            default_storage.delete(old)

    def interfering(database):
        when == "before" and replace_file()
        begin(database)
        when == "after" and replace_file()

    monkeypatch.setattr(Database, "begin_snapshot", interfering)
    monkeypatch.setattr(saving, "ATTEMPTS", 2)
    archive = tmp_path / "backup.zip"
    back_up(archive)
    name, file = (column(archive, "ontology_admin_sourcefile", each)[0] for each in ("name", "file"))
    assert files_in(archive)[file] == name.encode()
    if times == 1:
        assert set(files_in(archive)) == set(all_files())


def test_a_failed_backup_leaves_the_previous_one(busy, used, tmp_path):
    def fill_disk(step):
        if step == "Writing files":
            raise OSError(28, "No space left on device")

    archive = tmp_path / "out" / "backup.zip"
    archive.parent.mkdir()
    archive.write_bytes(used.archive.read_bytes())
    with pytest.raises(InputError, match="No space left"):
        back_up(archive, fill_disk)
    assert list(archive.parent.iterdir()) == [archive] and archive.read_bytes() == used.archive.read_bytes()


def test_bad_targets_and_an_installation_that_never_ran_are_refused(busy, tmp_path):
    for target, cause in [
        (settings.DATA_DIR / "obum.sqlite3", "not an OBUM backup"),
        (settings.MEDIA_ROOT / "backup.zip", "among the files"),
        (tmp_path, "is a folder"),
        (tmp_path / "no" / "backup.zip", "No such file"),
    ]:
        with pytest.raises(InputError, match=cause):
            back_up(target)
    with installed(tmp_path / "unused"), pytest.raises(InputError, match="holds nothing"):
        back_up(tmp_path / "backup.zip")
