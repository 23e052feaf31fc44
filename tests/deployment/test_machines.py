"""Processes that share only PostgreSQL, Redis, a secret key and a storage folder."""

import signal
from contextlib import ExitStack

import numpy as np
import psycopg
import pytest

from core.errors import InputError
from obum_site.deployment import agreement
from tests.deployment.processes import OBUM, refusal, running, wait_for_health
from tests.every_feature import OnSite, use_every_feature
from tests.running_site import Site, wait_until

PEOPLE, CONCEPTS = 12_000, 3_000


class Cluster(Site):
    def __init__(self, folder, stack, **shared):
        key = "a key for tests, which every machine is given"
        super().__init__(folder, OBUM_SECRET_KEY=key, OBUM_FILES_DIR=str(folder / "shared"), **shared)
        self.stack, self.machines = stack, {}
        self.environment |= {"OBUM_URL": self.url, "EMAIL_URL": "consolemail://"}
        self.command("prepare", "--no-demo")
        web = self.start("web", "web", "--port", str(self.port))
        self.start("scheduler", "scheduler")
        self.start("first", "worker")
        self.token = self.command("token", "admin").strip()
        wait_for_health(f"{self.url}/healthz?all", web, folder / "web.log")

    def start(self, name, *arguments):
        home = self.folder / name
        home.mkdir()
        own = {"OBUM_DATA_DIR": str(home / "data"), "TMPDIR": str(home)}
        process = running(
            [*OBUM, *arguments], self.folder / f"{name}.log", env=self.environment | own, cwd=home
        )
        self.machines[name] = self.stack.enter_context(process)
        return self.machines[name]

    def query(self, sql):
        with psycopg.connect(self.environment["DATABASE_URL"]) as database:
            return database.execute(sql).fetchall()

    def left_on_local_disks(self):
        folders = [self.folder / name / "data" for name in self.machines]
        files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
        return [path for path in files if path.parents[1].name != "static"]

    def add_simulated_people(self):
        """Returns the address of the population, once the scheduler has had it computed."""
        random = np.random.default_rng(0)
        tree = "id,parent\nc0,\n" + "".join(f"c{n},c{random.integers(n)}\n" for n in range(1, CONCEPTS))
        ontology = f"ontologies/{self.add_ontology('tree.csv', tree.encode())}/"
        rows = [f"sim-{n % PEOPLE},c{c}\n" for n, c in enumerate(random.integers(CONCEPTS, size=2 * PEOPLE))]
        events = ("events.csv", "".join(["person,concept\n", *rows]).encode())
        self.finish(self.call("POST", f"{ontology}imports/", files=[events]))
        ((context,),) = self.query("SELECT id FROM propagation_context")
        address = f"{ontology}contexts/{context}/population/"
        wait_until(lambda: self.call("GET", address)["state"] == "current", 120)
        return address

    def results(self, address):
        pages = [self.call("GET", f"{address}people/?limit=5000&offset={n}") for n in range(0, PEOPLE, 5000)]
        summary = {**self.call("GET", address)["results"], "computed": None, "as_of": None}
        return summary, [person for page in pages for person in page["people"]]


@pytest.fixture
def cluster(tmp_path, services):
    with ExitStack() as stack:
        yield (cluster := Cluster(tmp_path, stack, **services))
        for process in cluster.machines.values():  # all at once, which is quicker
            process.terminate()


def test_two_workers_share_a_job_and_give_what_one_gives(cluster):
    address = cluster.add_simulated_people()
    cluster.start("second", "worker")
    alone = cluster.results(address)
    assert len(alone[1]) == PEOPLE and all(person["interests"] for person in alone[1])

    def is_shared():
        return len(cluster.finish(cluster.call("POST", address))["chunks_by_worker"]) == 2

    wait_until(is_shared, 120)  # the second worker may still be starting
    assert cluster.results(address) == alone
    assert not cluster.left_on_local_disks()
    assert "OBUM_SECRET_KEY" in refusal(cluster.environment | {"OBUM_SECRET_KEY": ""}, "worker")


@pytest.mark.parametrize("setting", ["SECRET_KEY", "MEDIA_ROOT"])
def test_a_machine_that_differs_is_refused_until_adopted(db, settings, tmp_path, monkeypatch, setting):
    monkeypatch.setattr(agreement, "_is_shareable", lambda: True)
    agreement.require_agreement()
    agreement.require_agreement()
    setattr(settings, setting, str(tmp_path))
    with pytest.raises(InputError, match="OBUM_SECRET_KEY" if setting == "SECRET_KEY" else "OBUM_FILES_DIR"):
        agreement.require_agreement()
    agreement.forget_agreement()
    agreement.require_agreement()


@pytest.mark.drill
def test_a_killed_helpers_chunk_is_done_again(cluster):
    address = cluster.add_simulated_people()
    alone = cluster.results(address)
    cluster.start("second", "worker")
    wait_until(lambda: len(cluster.finish(cluster.call("POST", address))["chunks_by_worker"]) == 2, 120)

    second, workers = (
        cluster.machines["second"],
        "SELECT DISTINCT worker FROM propagation_chunk WHERE worker <> ''",
    )
    second.send_signal(signal.SIGSTOP)  # so that the job goes to the first
    started = cluster.call("POST", address)
    wait_until(lambda: cluster.query(workers), 90)
    second.send_signal(signal.SIGCONT)
    wait_until(lambda: len(cluster.query(workers)) == 2)
    second.kill()
    assert sum(cluster.finish(started)["chunks_by_worker"]) == 6
    assert cluster.results(address) == alone


@pytest.mark.drill
def test_no_feature_depends_on_a_local_disk(cluster):
    cluster.start("second", "worker")
    use_every_feature(OnSite(cluster))
    assert not cluster.query("SELECT title, error FROM core_job WHERE state = 'failed'")
    assert not cluster.left_on_local_disks()
    cluster.command("alive", "worker")
    elsewhere = cluster.environment | {"OBUM_FILES_DIR": ""}
    for command in (["web", "--port", cluster.port], ["scheduler"]):
        assert "OBUM_FILES_DIR" in refusal(elsewhere, *command)
