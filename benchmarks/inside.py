"""Times pages, calls, writes and jobs within one new process, which gives query counts and peak memory.

The environment names the site. No worker runs, so nothing competes for the cores.
"""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from statistics import median
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Count
from django.test import Client

from benchmarks import catalogue
from benchmarks.catalogue import Subjects
from benchmarks.figures import Figure, forget_peak, peak_mb, timed
from benchmarks.simulated import BUSY_PERSON
from benchmarks.sites import SLUG
from core.jobs import cancel_job, run_job
from core.models import Job
from obum_site.compiling import compile_kernels
from obum_site.warming import warm_ontology
from ontology_admin.access import ontology_named
from ontology_admin.snapshot import snapshot_of
from propagation.calibration.fitting import start_refit
from propagation.imports import add_feedback
from propagation.profiles import ledger
from propagation.profiles.checkpointing import index_long_logs
from propagation.profiles.roster import cohorts_of

API, PAGES = f"/api/v1/ontologies/{SLUG}/", f"/o/{SLUG}/"
REPEATS, REPEAT_BELOW_MS = 5, 2000


def subjects() -> Subjects:
    ontology = ontology_named(SLUG)
    snapshot = snapshot_of(ontology)
    children, parents = snapshot.structure.links.T
    leaves = np.setdiff1d(children, parents)
    leaf, other = leaves[len(leaves) // 2], leaves[len(leaves) // 3]
    people, item = ontology.people.order_by("pk"), ontology.items.order_by("pk")[0]
    busy = people.filter(ident=BUSY_PERSON).first() or people.annotate(n=Count("events")).order_by("-n")[0]
    return Subjects(
        person=people[0].ident,
        busy=busy.ident,
        cohort=cohorts_of(ontology)[-1].name,
        root=snapshot.ids[np.bincount(parents).argmax()],
        leaf=snapshot.ids[leaf],
        parent=snapshot.ids[snapshot.structure.parents(leaf)[0]],
        other=snapshot.ids[other],
        word=snapshot.labels[leaf].split()[0],
        item=item.ident,
        item_pk=item.pk,
        item_word=max(str(item).split(), key=len),
        context_pk=ontology.contexts.get(name="default").pk,
    )


class Bench:
    def __init__(self, site: str, on: Subjects, only: str) -> None:
        self.site, self.on, self.only = site, on, re.compile(only)
        self.client = Client(headers={"Host": "localhost"}, raise_request_exception=False)
        self.client.force_login(User.objects.get(username="admin"))
        self._turn = count(1)

    def figures(self) -> Iterator[Figure]:
        compile_kernels()
        Job.objects.filter(state__in=Job.UNFINISHED).delete()  # of a run that was interrupted
        for interface, what, measure in self._everything():
            if self.only.search(f"{interface} {what}") and (
                figure := self._watched(interface, what, measure)
            ):
                yield figure

    def is_whole_page(self, address: str) -> bool:
        """Not a form's target, a redirection or a part that a page loads."""
        response = self.client.get(address)
        return response.status_code == 200 and b"<title>" in response.getvalue()

    def _everything(self) -> Iterator[tuple[str, str, Callable[[Figure], bool]]]:
        yield "job", "indexing events", partial(self._job, index_long_logs)
        yield "start", "warming up", partial(self._once, partial(warm_ontology, ontology_named(SLUG).pk))
        for what, path, body in catalogue.JOBS:
            yield "job", what, partial(self._job, partial(self._post, path, body))
        context = ontology_named(SLUG).contexts.get(pk=self.on.context_pk)
        yield "job", "fitting the calibrated model", partial(self._job, partial(start_refit, context))
        for path in catalogue.pages():
            yield "page", f"/{path}", partial(self._reading, partial(self._get, PAGES + path))
        for path in catalogue.CALLS:
            yield "api", f"/{path}", partial(self._reading, partial(self._get, API + path))
        for what, path, body in catalogue.QUESTIONS:
            yield "api", what, partial(self._reading, partial(self._post, path, body))
        for path in catalogue.DOWNLOADS:
            yield "file", f"/{path}", partial(self._once, partial(self._get, API + path))
        for size in 1, 1000:
            yield "write", f"feedback, {size:,} rows", partial(self._reading, partial(self._feedback, size))
        for operation in catalogue.EDITS:
            yield (
                "write",
                f"{operation['op']}; “new data” is the next profile",
                partial(self._edit, operation),
            )
        for what, remove in ("undoing a call", self._undo), ("erasing a person", self._erase):
            yield "job", f"{what}; “new data” is everyone's view", partial(self._removal, remove)

    def _watched(self, interface: str, what: str, measure: Callable[[Figure], bool]) -> Figure | None:
        figure = Figure(self.site, interface, what, 0)
        forget_peak()
        applies = measure(figure)
        figure.peak_mb = peak_mb()
        for job in Job.objects.filter(state=Job.State.QUEUED):
            cancel_job(job)
        return figure if applies else None

    def _once(self, ask: Callable[[], Any], figure: Figure) -> bool:
        figure.queries = 0

        def counting(execute: Callable[..., Any], *arguments: Any) -> Any:
            figure.queries = (figure.queries or 0) + 1
            return execute(*arguments)

        with connection.execute_wrapper(counting):
            response, figure.ms = timed(ask)
        if getattr(response, "status_code", 0) >= 400:
            figure.note = (
                f"{response.status_code} {response.text[:90] if 'json' in response['Content-Type'] else ''}"
            )
        return getattr(response, "status_code", 0) != 405

    def _reading(self, ask: Callable[[], Any], figure: Figure) -> bool:
        """The first time, the usual time, and the time straight after somebody's feedback."""
        figure.first_ms = timed(ask)[1]
        if not self._once(ask, figure):
            return False
        if figure.ms < REPEAT_BELOW_MS / REPEATS:
            figure.ms = median([figure.ms, *(timed(ask)[1] for _ in range(REPEATS - 1))])
        add_feedback(ontology_named(SLUG), [{"person": self.on.person, "concept": self.on.leaf}])
        figure.after_event_ms = timed(ask)[1]
        return True

    def _job(self, start: Callable[[], Any], figure: Figure) -> bool:
        def work() -> Any:
            response = start()
            while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
                run_job(job.pk)
                figure.note = Job.objects.get(pk=job.pk).error[:90]
            return response

        return self._once(work, figure)

    def _removal(self, remove: Callable[[], Any], figure: Figure) -> bool:
        """“First” is the call that starts the job. The view is that of a process that did not do the job."""
        self._feedback(10)
        ontology = ontology_named(SLUG)
        before = ledger.ledger_of(ontology)
        response, figure.first_ms = timed(remove)
        self._job(lambda: response, figure)
        ledger._ledgers.put(ontology.uid, before)
        figure.after_event_ms = timed(partial(self._get, API + catalogue.AFTER_REMOVAL))[1]
        return True

    def _undo(self) -> Any:
        return self.client.delete(f"{API}imports/{ontology_named(SLUG).batches.latest('pk').pk}/")

    def _erase(self) -> Any:
        return self._post("privacy/erasures/", {"person": "sender0"})

    def _edit(self, operation: Any, figure: Figure) -> bool:
        def change(operation: Any) -> Any:
            return self._post(
                "changes/", {"base_revision": ontology_named(SLUG).revision, "operations": [operation]}
            )

        self._once(partial(change, operation), figure)
        if not figure.note:
            figure.after_event_ms = timed(partial(self._get, API + "profile/?person={person}"))[1]
            change({"op": "revert", "revision": ontology_named(SLUG).revision})
        return True

    def _feedback(self, size: int) -> Any:
        rows = [{"person": f"sender{n}", "concept": self.on.leaf, "action": "view"} for n in range(size)]
        return self.client.post(f"{API}feedback/", json.dumps(rows), "application/json")

    def _get(self, template: str) -> Any:
        response = self.client.get(self.on.address(re.sub(r"\bK\b", str(next(self._turn) % 9 + 1), template)))
        if response.streaming:
            sum(map(len, response))
        return response

    def _post(self, path: str, body: Any) -> Any:
        return self.client.post(
            API + self.on.address(path), json.dumps(self.on.body(body or {})), "application/json"
        )
