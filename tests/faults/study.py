"""One ontology on a Rig, the clients that write to it, and what must be true of it afterwards."""

import http.client
import threading
import time
from collections import Counter
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from tests.conftest import WINE
from tests.every_feature.transports import OnSite
from tests.running_site import wait_until

LEAVES = ("stout", "white", "nebbiolo", "alba", "asti")
FIRST_SECOND = 1_600_000_000
CLIENTS = 8


class Write(NamedTuple):
    client: int
    number: int

    @property
    def is_edit(self):
        return (self.client + self.number) % 5 == 4

    @property
    def concept(self):
        return f"new-{self.client}-{self.number}"


class Study:
    def __init__(self, rig):
        self.rig, self.slug = rig, rig.add_ontology("wine.csv", WINE)
        self.key = rig.number(f"SELECT id FROM ontology_admin_ontology WHERE slug = '{self.slug}'")
        self.browser = OnSite(rig).admin()
        self.acknowledged, self.refused, self.waits = [], [], []
        self._numbers = [count() for _ in range(CLIENTS)]

    def ask(self, method, path, *body, **options):
        return self.browser.ask(method, f"/api/v1/ontologies/{self.slug}/{path}", *body, **options)

    def file(self, rows):
        """Simulated feedback."""
        lines = (f"p{row % 997},{LEAVES[row % 5]},like,{FIRST_SECOND + row}\n" for row in range(rows))
        return "log.csv", ("person,concept,action,time\n" + "".join(lines)).encode()

    def start_import(self, rows):
        return self.rig.call("POST", f"ontologies/{self.slug}/imports/", files=[self.file(rows)])

    def start_import_and_halt(self, rows, how="before"):
        """Returns the job and its worker, which has halted at the second chunk of rows."""
        self.rig.set_trap(f"SELECT COUNT(*) > 40000 {self._events} AND b.version IS NULL", how)
        return self.start_import(rows), self.rig.caught()

    @property
    def _events(self):
        joins = "JOIN propagation_batch b ON b.id = e.batch_id"
        return f"FROM propagation_event e {joins} WHERE b.ontology_id = {self.key}"

    def imported(self):
        """How many of the file's events count, and how many different ones those are."""
        counting = "AND b.name != '' AND b.version IS NOT NULL AND NOT e.duplicate"
        return self.rig.rows(f"SELECT COUNT(*), COUNT(DISTINCT e.time) {self._events} {counting}")[0]

    def hidden(self):
        return self.rig.number(f"SELECT COUNT(*) {self._events} AND b.version IS NULL")

    def write(self, client=0):
        """Posts an event or, every fifth time, adds a concept. Events have no id to hide a doubling."""
        write, began = Write(client, next(self._numbers[client])), time.monotonic()
        event = {
            "person": f"client-{client}",
            "concept": "red",
            "action": "like",
            "time": FIRST_SECOND + write.number,
        }
        add = {"op": "add", "concept": write.concept, "label": write.concept, "parent": "beer"}
        edit = {"base_revision": 1, "operations": [add]}
        try:
            answer = (
                self.ask("POST", "changes/", edit)
                if write.is_edit
                else self.ask("POST", "feedback/", [event])
            )
        except (OSError, http.client.HTTPException) as error:
            self.refused.append((0, str(error)))
            return
        if answer.status < 300:
            self.acknowledged.append(write)
            self.waits.append(time.monotonic() - began)
        else:
            self.refused.append((answer.status, answer.content.decode()))

    @contextmanager
    def clients_writing(self, pause=0.5):
        ended = threading.Event()

        def keep_writing(client):
            while not ended.wait(pause):
                self.write(client)

        threads = [threading.Thread(target=keep_writing, args=[client]) for client in range(CLIENTS)]
        for thread in threads:
            thread.start()
        try:
            self.wait_for_writes()
            yield
        finally:
            ended.set()
            for thread in threads:
                thread.join()

    def wait_for_writes(self, more=2 * CLIENTS):
        enough = len(self.acknowledged) + more
        wait_until(lambda: len(self.acknowledged) >= enough)

    def assert_nothing_is_lost_or_doubled(self):
        person = "(SELECT ident FROM propagation_person WHERE id = e.person_id)"
        posted = f"SELECT {person}, e.time {self._events} AND b.name = '' AND b.version IS NOT NULL"
        events = Counter(Write(int(who[7:]), int(when) - FIRST_SECOND) for who, when in self.rig.rows(posted))
        added = (
            f"SELECT ident FROM ontology_admin_concept WHERE ontology_id = {self.key} AND ident LIKE 'new-%'"
        )
        edits = Counter(Write(*map(int, ident.split("-")[1:])) for (ident,) in self.rig.rows(added))
        stored = events + edits
        assert not [write for write in self.acknowledged if write not in stored]
        assert set(stored.values()) == {1}
        assert len(stored) - len(self.acknowledged) <= sum(not status for status, _ in self.refused)
        revisions = self.rig.number(
            f"SELECT COUNT(*) FROM ontology_admin_revision WHERE ontology_id = {self.key}"
        )
        assert self.ask("GET", "").json()["revision"] == revisions == 1 + len(edits)
        assert self.ask("GET", "profile/", person="client-0").status == 200
        assert not [text for _, text in self.refused if "locked" in text]
        self.rig.assert_all_jobs_end()
        waits = sorted(self.waits)
        print(
            f"{len(waits)} writes acknowledged, none lost or doubled, {len(self.refused)} refused; "
            f"median wait {waits[len(waits) // 2]:.2f} s, longest {waits[-1]:.2f} s"
        )
