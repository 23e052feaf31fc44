"""The data folder, and PostgreSQL's tables, on a small tmpfs that fills up during an import."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from tests.faults.rig import rig_on
from tests.faults.study import Study
from tests.running_site import wait_until

ROWS = 130_000


@contextmanager
def small_disk():
    with tempfile.TemporaryDirectory(prefix="obum-disk-") as folder:
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m,mode=755", "tmpfs", folder]).returncode:
            pytest.skip("this account may not mount a tmpfs")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)  # a killed child may linger


def keep_tables_on(disk, rig):
    url = rig.environment["DATABASE_URL"]
    (disk / "tables").mkdir()
    if os.geteuid() == 0:
        shutil.chown(disk / "tables", "postgres")
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE TABLESPACE small LOCATION '{disk}/tables'")
        server.execute("CREATE DATABASE cramped TABLESPACE small")
    rig.environment["DATABASE_URL"] = url.rpartition("/")[0] + "/cramped"


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**20))


@pytest.mark.drill
def test_a_full_disk_is_named_and_loses_nothing(set_up, tmp_path):
    with small_disk() as disk, rig_on(set_up, tmp_path) as rig:
        (disk / "data").mkdir()
        (tmp_path / "data").symlink_to(disk / "data")
        if set_up == "services":
            keep_tables_on(disk, rig)
        rig.serve()
        study = Study(rig)
        with study.clients_writing():
            started, _ = study.start_import_and_halt(ROWS)
            fill(disk)
            rig.release()
            wait_until(lambda: "disk is full" in (job := rig.job(started))["error"] + job["hindrance"])
            fill(disk)  # the job's clean-up may have made room
            upload = study.ask("POST", "imports/", files=[study.file(ROWS)])
            assert upload.status == 507 and "disk is full" in upload.json()["detail"]
            wait_until(lambda: fill(disk) or study.refused)
            wait_until(lambda: fill(disk) or rig.health()["storage"] == "full")
            assert study.ask("GET", "profile/", person="client-0").status == 200
            assert study.ask("GET", "profile/", person="p0").status in (400, 404)  # known only to the file
            (disk / "filler").unlink()
            study.wait_for_writes()
        allowed = {507} if set_up == "embedded" else {503, 507}  # a full PostgreSQL may refuse connections
        assert {status for status, _ in study.refused} <= allowed
        wait_until(lambda: rig.health()["status"] == "ok")
        study.assert_nothing_is_lost_or_doubled()
        print(job := rig.job(started))
        assert study.imported() == ((ROWS, ROWS) if job["state"] == "done" else (0, 0))
        assert not study.hidden() and not list(disk.glob("data/files/*/imports/*"))
        rig.finish(study.start_import(ROWS))
        assert study.imported() == (ROWS, ROWS)
        assert "Traceback" not in rig.log.read_text()
