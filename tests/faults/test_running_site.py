"""Faults that strike a site while `serve` runs it. Add `-rP` to see the figures."""

import os
import signal
import threading
import time

import pytest

from tests.faults.rig import LEASE_SECONDS
from tests.running_site import descendants, is_alive, wait_until

ROWS = 41_000  # two chunks


def on_services_only(test):
    test.set_ups = ["services"]
    return test


def attempts(rig, started):
    return rig.number(f"SELECT attempt FROM core_job WHERE id = {started['job']}")


@pytest.mark.parametrize("rows", [ROWS, pytest.param(1_000_000, marks=pytest.mark.drill)])
def test_eight_clients_write_while_a_file_is_imported_twice_and_undone(rig, study, rows):
    seen, began = set(), time.monotonic()

    def finish_watching(started):
        wait_until(
            lambda: seen.add(study.imported()) or time.sleep(rows / 1e6) or rig.job(started)["finished"], 300
        )
        return rig.finish(started)

    with study.clients_writing(pause=0.05):
        (first,) = finish_watching(study.start_import(rows))["imports"]
        (second,) = finish_watching(study.start_import(rows))["imports"]
        undone = finish_watching(study.ask("DELETE", f"imports/{first['id']}/").json())
    print(f"{len(study.acknowledged) / (time.monotonic() - began):.0f} writes a second")
    assert (first["accepted"], second["duplicates"], undone["kept"]) == (rows, rows, rows)
    assert seen <= {(0, 0), (rows, rows)} and study.imported() == (rows, rows)
    assert not study.refused
    study.assert_nothing_is_lost_or_doubled()


def test_a_killed_worker_is_restarted_and_its_import_resumed(rig, study):
    with study.clients_writing():
        started, worker = study.start_import_and_halt(ROWS)
        os.kill(worker, signal.SIGKILL)
        assert study.imported() == (0, 0) and study.hidden()
        rig.finish(started)
    assert attempts(rig, started) == 2 and study.imported() == (ROWS, ROWS) and not study.hidden()
    assert len(rig.children("worker")) == 2 and "stopped with code -9; restarted" in rig.log.read_text()
    assert not study.refused
    study.assert_nothing_is_lost_or_doubled()


@pytest.mark.drill
def test_a_task_delivered_again_and_again_runs_once(rig, study):
    study.write()
    started, _ = study.start_import_and_halt(ROWS, how="after")
    send = "from core.tasks import run_queued_job as task" + 2 * f"; task.delay({started['job']})"
    rig.command("shell", "--no-imports", "-c", send)  # the other worker gets these
    rig.release()
    rig.finish(started)
    rig.command("shell", "--no-imports", "-c", send)
    rig.finish(study.start_import(1))  # the queue has got past them
    assert study.imported() == (ROWS, ROWS)
    assert attempts(rig, started) == 1
    study.assert_nothing_is_lost_or_doubled()


@pytest.mark.drill
def test_a_worker_that_wakes_after_losing_its_lease_changes_nothing(rig, study):
    study.write()
    started, sleeper = study.start_import_and_halt(ROWS, how="stall")
    result = rig.finish(started)
    rig.release()
    time.sleep(2)
    assert attempts(rig, started) == 2 and rig.finish(started) == result
    assert study.imported() == (ROWS, ROWS) and not study.hidden()
    study.assert_nothing_is_lost_or_doubled()
    os.kill(sleeper, signal.SIGKILL)


@pytest.mark.drill
@pytest.mark.parametrize("command", ["web", "scheduler"])
def test_a_child_that_dies_is_restarted(rig, study, command):
    with study.clients_writing():
        before = rig.children(command)
        os.kill(before[0], signal.SIGKILL)
        wait_until(lambda: (now := rig.children(command)) and not set(now) & set(before))
        wait_until(lambda: rig.health().get("status") == "ok")
        study.wait_for_writes()
    study.assert_nothing_is_lost_or_doubled()


@on_services_only
@pytest.mark.parametrize("fault", ["stopped", "frozen"])
def test_jobs_wait_for_redis_and_say_so(rig, study, fault):
    with study.clients_writing():
        rig.redis.stop() if fault == "stopped" else rig.redis.process.send_signal(signal.SIGSTOP)
        try:
            wait_until(lambda: rig.health()["queue"] == "down")
            started = study.start_import(100)
            wait_until(lambda: "queue cannot be reached" in rig.job(started)["hindrance"])
            study.wait_for_writes()
            began, health = time.monotonic(), rig.health()
            print(f"/healthz took {time.monotonic() - began:.2f} s")
            assert (health["status"], health["database"], health["workers"]) == ("degraded", "ok", "ok")
        finally:
            rig.redis.start() if fault == "stopped" else rig.redis.process.send_signal(signal.SIGCONT)
        rig.finish(started)
    assert study.imported() == (100, 100) and rig.health()["status"] == "ok" and not study.refused
    study.assert_nothing_is_lost_or_doubled()


@pytest.mark.drill
def test_the_whole_site_is_killed_during_an_edit(rig, study):
    def edit():
        add = {"op": "add", "concept": "doomed", "label": "Doomed", "parent": "beer"}
        with pytest.raises(OSError):
            study.ask("POST", "changes/", {"base_revision": 1, "operations": [add]})

    doomed = (
        f"SELECT COUNT(*) FROM ontology_admin_concept WHERE ident = 'doomed' AND ontology_id = {study.key}"
    )
    with study.clients_writing():
        rig.set_trap(doomed)
        (editor := threading.Thread(target=edit)).start()
        rig.caught()
        rig.kill()
    editor.join()
    rig.serve()
    assert not rig.number(doomed)
    with study.clients_writing():
        study.wait_for_writes()
    study.assert_nothing_is_lost_or_doubled()


def test_the_whole_site_is_killed_during_an_import(rig, study):
    with study.clients_writing():
        started, _ = study.start_import_and_halt(ROWS)
        rig.kill()
    assert study.imported() == (0, 0) and study.hidden()
    rig.serve()
    rig.finish(started)
    assert study.imported() == (ROWS, ROWS) and not study.hidden()
    study.assert_nothing_is_lost_or_doubled()


@pytest.mark.drill
def test_a_busy_worker_is_alive_and_a_killed_one_is_not(rig, study):
    def workers_alive():
        return study.browser.ask("GET", "/status/").content.decode().count("<td>Worker</td>")

    started, _ = study.start_import_and_halt(ROWS, how="after")
    time.sleep(1.5 * LEASE_SECONDS)
    assert workers_alive() == 2 and attempts(rig, started) == 1
    rig.process.send_signal(signal.SIGSTOP)  # so that it restarts none
    try:
        for worker in rig.children("worker"):
            os.kill(worker, signal.SIGKILL)
        wait_until(lambda: rig.health()["workers"] == "down")
        assert not workers_alive()
        wait_until(lambda: study.browser.ask("GET", "/healthz?all").status == 503, 5)  # each process caches
        wait_until(lambda: "No worker is running" in rig.job(started)["hindrance"])
    finally:
        rig.process.send_signal(signal.SIGCONT)
    rig.finish(started)


def test_no_child_outlives_a_killed_serve(rig):
    children = descendants(rig.process.pid)
    rig.process.kill()
    wait_until(lambda: not any(map(is_alive, children)), seconds=10)
    assert len(children) >= 4 and not rig.health()
    rig.kill()
