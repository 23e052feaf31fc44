"""Importing access logs as `browse` events."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.core.files import File

from core import limits
from core.access import Account
from core.errors import InputError
from core.jobs import JobRun, job_kind
from core.models import Job
from core.tables import BadRow, Table
from ontology_admin.models import Ontology
from propagation.imports.checking import writer_for
from propagation.imports.writer import Writer
from propagation.models import Batch
from propagation.reading import Interpretation
from recommender.documents import Unreadable
from recommender.documents.logs import Request, read_log
from recommender.library import uploads
from recommender.library.matching import ItemMatcher, PersonMatcher, site_host

COLUMNS = ["person", "item", "time", "action"]
NO_ITEM = "no item has this URL"
NO_PERSON = "no person has this user name"
MANY_PEOPLE = "several people have this user name"

Visit = tuple[str, str, int]  # person, item and time


def start_logs(
    ontology: Ontology,
    files: Sequence[File[bytes]],
    *,
    site: str = "",
    add_people: bool = False,
    user: Account | None = None,
    queue: bool = True,
) -> Job:
    """Only known people are watched, unless `add_people` makes a person of each unknown user name."""
    site_host(site)
    return uploads.start_on_files(
        import_logs, "feedback", ontology, files, user, queue, site=site, add_people=add_people
    )


@job_kind(clean_up=uploads.tidy_up)
def import_logs(
    run: JobRun, batch_id: int, folder: str, names: list[str], site: str, add_people: bool
) -> dict[str, Any]:
    batch = Batch.objects.select_related("ontology").get(pk=batch_id)
    if batch.state == Batch.State.IMPORTING:  # an earlier attempt may have published it
        requests, unreadable = _read(run, folder, names)
        run.progress(uploads.READING_SHARE, "Matching people and items")
        items = ItemMatcher(
            batch.ontology, {request.url for request in requests if not request.problem}, site
        )
        visits, unmatched = _match(requests, items, PersonMatcher(batch.ontology, add_unknown=add_people))
        writer = _writer(batch, [visit for visit, _ in visits])
        unmatched += [visits[row.line][1]._replace(problem=row.reason) for row in writer.bad_rows]
        writer.bad_rows = [BadRow(request.line, request.problem) for request in unmatched]
        if unmatched:
            rows = ((each.file, each.line, each.problem, each.user, each.url) for each in unmatched)
            uploads.keep_unused(batch, ["file", "line", "reason", "user", "url"], rows)
        files = [{"file": name, "reason": reason} for name, reason in unreadable]
        batch.report = {"library": {"lines": len(requests), "site": items.site, "unreadable_files": files}}
        uploads.store(run, writer)
    uploads.tidy_up(batch_id, folder)
    report = batch.report["library"]
    return report | {
        "import": batch.pk,
        "events": batch.accepted,
        "people": batch.report["people"],
        "duplicates": report["lines"] - batch.accepted - batch.rejected,
        "unmatched": batch.rejected,
        "reasons": [
            {"reason": kind["reason"], "lines": kind["count"]} for kind in batch.report.get("rejections", ())
        ],
    }


def _read(run: JobRun, folder: str, names: list[str]) -> tuple[list[Request], list[Unreadable]]:
    requests: list[Request] = []
    unreadable = []
    for number, (name, data) in enumerate(uploads.waiting_files(folder, names)):
        for found in read_log(name, data):
            if isinstance(found, Unreadable):
                unreadable.append(found)
                continue
            if len(requests) % 10_000 == 0:
                run.progress(uploads.READING_SHARE * number / len(names), f"Reading {name}")
                if len(requests) >= limits.TABLE_ROWS:
                    raise InputError(f"Import at most {limits.TABLE_ROWS:,} lines at a time.")
            requests.append(found)
    if not requests:
        raise InputError(f"{unreadable[0].source}: {unreadable[0].reason}")
    return requests, unreadable


def _match(
    requests: list[Request], items: ItemMatcher, people: PersonMatcher
) -> tuple[list[tuple[Visit, Request]], list[Request]]:
    """Logs that overlap count a visit as often as the one that has it most, as separate imports would."""
    item_at, people_named = cache(items.item_at), cache(people.people_named)
    visits, unmatched = [], []
    counted: Counter[Visit] = Counter()
    in_this_log: Counter[Visit] = Counter()
    for request in requests:
        if request.is_first:
            in_this_log.clear()
        if request.problem:
            unmatched.append(request)
            continue
        item, named = item_at(request.url), people_named(request.user)
        if not item or len(named) != 1:
            problem = NO_ITEM if not item else MANY_PEOPLE if named else NO_PERSON
            unmatched.append(request._replace(problem=problem))
            continue
        visit = (min(named), item, request.time)
        in_this_log[visit] += 1
        if in_this_log[visit] > counted[visit]:
            counted[visit] += 1
            visits.append((visit, request))
    return visits, unmatched


def _writer(batch: Batch, visits: list[Visit]) -> Writer:
    columns = [[str(visit[place]) for visit in visits] for place in range(3)] + [["browse"] * len(visits)]
    table = Table(batch.name, "csv", COLUMNS, columns, list(range(len(visits))))
    scale = [batch.ontology.rating_low, batch.ontology.rating_high]
    how = Interpretation("feedback", {name: name for name in COLUMNS}, "unix", zone="UTC", scale=scale)
    return writer_for(
        batch, table, how, file_digest="log"
    )  # every row has a time, which is what identifies it
