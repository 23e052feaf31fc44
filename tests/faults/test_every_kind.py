"""Every kind of job, with its worker killed at each step, ends as if nothing had happened."""

import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.jobs import running
from tests.every_feature import InProcess, OnSite, Tour
from tests.faults import census
from tests.faults.rig import rig_on
from tests.running_site import wait_until

COUNTS = {"people", "events", "accepted", "duplicates", "rejected", "added", "tagged", "changed", "links"}
LOGIC = b"""@prefix : <https://drinks.example/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Wine a owl:Class . :Red a owl:Class .
:RedWine a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf (:Wine :Red) ] .
:Barbera a owl:Class ; rdfs:subClassOf :Wine, :Red .
"""


def reason(tour):
    """The tour's own ontology is a table, which has no axioms."""

    def finish(path, *body, **options):
        job = tour.wait(
            tour.admin.expect("POST", f"/api/v1/ontologies/{path}", *body, **options).json()["job"]
        )
        assert job["state"] == "done", job
        return job["result"]

    finish("", form={"slug": "logic"}, files=[("logic.ttl", LOGIC)])
    return finish("logic/reasoner/", {})


def start_every_kind(transport, take_census):
    """What the jobs report, and what is held before and after the erasure."""
    with Tour(transport, slug="tour", erase=True) as tour:
        tour.run(step for step in tour.steps if step != "erase")
        held = take_census()
        tour.run(["erase"])
        return counts_in(tour.made.results | {"reasoner": reason(tour)}), held, take_census()


def counts_in(results):
    """The numbers that jobs report, without ids and timings."""
    found = {}
    for step, result in results.items():
        (told,) = result.get("imports", [result])
        found[step] = {name: told[name] for name in COUNTS & told.keys()}
    return found


def run_with_a_doomed_worker(set_up, folder):
    with rig_on(set_up, folder, OBUM_URL="http://localhost", EMAIL_URL="consolemail://") as rig:
        rig.command("prepare", "--no-demo")
        rig.launch("manage.py", "web", "--port", rig.port)
        worker = rig.launch("-m", "tests.faults.doomed_worker", folder / "deaths")
        wait_until(lambda: rig.health().get("workers") == "ok" or worker.poll(), 300)
        assert worker.poll() is None, rig.log.read_text()
        count = "import json, tests.faults.census as c; print(json.dumps(c.everything('tour')))"
        found = start_every_kind(
            OnSite(rig, seconds=300), lambda: json.loads(rig.command("shell", "--no-imports", "-c", count))
        )
        rig.assert_all_jobs_end()
        assert rig.log.read_text().count("Subject: This week from") <= 1
        return found


def differences(found, expected):
    pairs = {name: (found.get(name), expected.get(name)) for name in found | expected}
    return [f"{name}: {one}, not {other}" for name, (one, other) in pairs.items() if one != other]


def test_the_drill_starts_every_kind_of_job(transactional_db, monkeypatch):
    started, kind_named = set(), running.kind_named
    monkeypatch.setattr(running, "kind_named", lambda name: started.add(name) or kind_named(name))
    start_every_kind(InProcess(), dict)
    assert started == census.job_kinds()


@pytest.mark.drill
def test_a_worker_killed_at_each_step_of_every_kind_of_job(set_up, tmp_path, transactional_db):
    with ThreadPoolExecutor() as pool:
        beside = pool.submit(run_with_a_doomed_worker, set_up, tmp_path)
        undisturbed = start_every_kind(InProcess(), lambda: census.everything("tour"))
        disturbed = beside.result()

    deaths = [json.loads(line) for line in (tmp_path / "deaths").read_text().splitlines()]
    killed = [death for death in deaths if death["at"] != "start"]
    print(f"{len(killed)} kills in {len({d['job'] for d in killed})} jobs of {len(census.job_kinds())} kinds")
    # An erasure that is killed while it renews the checkpoint leaves none, and a short log needs none.
    disturbed[-1].setdefault("cache/", undisturbed[-1]["cache/"])
    print(differing := list(map(differences, disturbed, undisturbed, strict=True)))
    assert not any(differing)
    assert {death["kind"] for death in killed if death["at"] != "end"} == census.job_kinds()
    assert {death["kind"] for death in killed if death["at"] == "end"} == census.job_kinds()
    seen = defaultdict(set)
    for death in deaths:
        for name, number in death["visible"].items():
            seen[death["kind"], death["job"], name].add(number)
    assert not {key: numbers for key, numbers in seen.items() if len(numbers) > 2}, (
        "more than before and after"
    )
