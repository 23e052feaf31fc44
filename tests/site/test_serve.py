"""`serve` with real processes."""

import re
import socket
import subprocess
import sys

import pytest

from tests.conftest import WINE
from tests.running_site import ROOT, Site, descendants, is_alive, wait_until


def do_the_main_job(site):
    slug = site.add_ontology("wine.csv", WINE)
    rows = [{"person": "ann", "concept": "alba", "action": "like", "id": "1"}] * 2
    assert site.call("POST", f"ontologies/{slug}/feedback/", rows) == {
        "accepted": 1,
        "duplicates": 1,
        "rejected": [],
    }
    profile = site.call("GET", f"ontologies/{slug}/profile/?person=ann&top=2")
    assert [row["concept"] for row in profile["interests"]] == ["alba", "barbera"]


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the child processes through /proc")
def test_the_first_start_shows_a_password_and_stopping_ends_every_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # away from the checkout
    site = Site(tmp_path, OBUM_ADMIN_PASSWORD="")
    with site.serving("--no-demo", "--workers", "1"):
        assert re.search(
            r"http://127\.0\.0\.1:\d+/\nSign in as admin with the password \S{16}", site.log.read_text()
        )
        assert site.call("GET", "ontologies/") == []
        do_the_main_job(site)
        family = descendants(site.process.pid)
    assert site.process.returncode == 0
    assert len(family) >= 3
    wait_until(lambda: not any(map(is_alive, family)), seconds=5)
    assert (tmp_path / "data/secret-key").stat().st_mode & 0o077 == 0


def test_the_same_code_runs_on_postgresql_and_redis(tmp_path, services):
    with Site(tmp_path, **services).serving("--workers", "1") as site:
        do_the_main_job(site)
        calibrated = site.call("GET", "ontologies/demo/profile/?cohort=everyone&model=calibrated")
        assert calibrated["crowd"]["people"] == 300
    assert not list((tmp_path / "data").glob("*.sqlite3"))


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, ROOT / "manage.py", "serve", "--port", port]
        done = subprocess.run(command, env=Site(tmp_path).environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert f"port {port} is taken" in done.stderr
    assert "Traceback" not in done.stderr
