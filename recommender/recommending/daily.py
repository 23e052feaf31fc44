"""The daily run: everybody's profiles and readings for requests to draw on, and everybody's list."""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import groupby
from typing import Any

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from core.access import Account
from core.derived import load_arrays, save_arrays
from core.errors import InputError
from core.jobs import JobRun, JobStopped, job_kind, start_job, unfinished_job
from core.jobs.queue import may_repeat
from core.models import Job
from ontology_admin.access import published
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.engine import Evidence
from propagation.engine.arrays import group_by
from propagation.imports.sql import among
from propagation.models import Event, Item, Tag
from propagation.profiles.roster import roster_of
from recommender.models.recommending import DailyRun
from recommender.ranking import Ranker, Readers, Taste
from recommender.ranking.everyone import Lists, list_for_everyone
from recommender.recommending.counting import count_encounters
from recommender.recommending.rankers import (
    catalogue_of,
    compute_readers,
    everyones_evidence,
    histories_in_turn,
    usable_run,
)
from recommender.recommending.treatments import Treatment, treatments_in_use

LIST_LENGTH = 10
EVERY = timedelta(days=1)
PAUSE_AFTER_FAILURE = timedelta(hours=1)
LIST_COLUMNS = ("person", "position", "item", "title", "topic")


def start_daily_run(ontology: Ontology, user: Account | None = None) -> Job:
    """The job that is already on its way, or else a new one."""
    with transaction.atomic():
        row, _ = DailyRun.objects.select_for_update().get_or_create(ontology=ontology, treatment="")
        if job := unfinished_job(daily_run, ontology_id=ontology.pk):
            return job
        title, arguments = f"Recommendations in {ontology.name}", {"ontology_id": ontology.pk}
        row.job = start_job(daily_run, title, arguments, user=user, ontology_id=ontology.pk)
        row.save(update_fields=["job"])
        return row.job


def start_due_runs() -> None:
    for ontology in published().filter(feedback__newest_event__isnull=False).select_related("feedback"):
        if _is_due(ontology):
            start_daily_run(ontology)


def latest_job(ontology: Ontology) -> Job | None:
    row = DailyRun.objects.filter(ontology=ontology, treatment="").select_related("job").first()
    return row.job if row else None


@job_kind()
def daily_run(job: JobRun, ontology_id: int) -> dict[str, Any]:
    ontology = published().select_related("feedback").filter(pk=ontology_id).first()
    if ontology is None:
        raise JobStopped
    job.progress(0, "Reading the feedback")
    default, *others = treatments_in_use(ontology)
    for treatment in others:
        _run(treatment, lambda share, step: job.progress(0, "Comparing people for a trial"))
    summary = _run(default, job.progress)
    DailyRun.objects.filter(ontology=ontology).exclude(treatment__in=["", *(t.name for t in others)]).delete()
    files = set(DailyRun.objects.filter(ontology=ontology).values_list("file", flat=True))
    job.delete_strays(f"{ontology.uid}/recommending", files)
    return summary


def everyones_lists(ontology: Ontology) -> Iterator[list[Any]]:
    """Rows of `LIST_COLUMNS`, as of the latest run."""
    run = usable_run(ontology)
    if run is None or not default_storage.exists(run.file):
        raise InputError("The daily run has no results yet. Start it, and ask again when it is done.")
    arrays, roster, concepts = load_arrays(run.file), roster_of(ontology), snapshot_of(ontology).ids
    people, keys, topics = (arrays[f"listed_{name}"].tolist() for name in Lists._fields)
    named = Item.objects.filter(pk__in=among(set(keys))).values_list("pk", "ident", "title")
    items = {pk: names for pk, *names in named}
    rows = zip(roster.numbers(people).tolist(), keys, topics, strict=True)
    return (
        [roster.ids[number], position, *items[key], concepts[topic]]
        for number, own in groupby(rows, key=lambda row: row[0])
        for position, (_, key, topic) in enumerate(own, 1)
        if number >= 0 and key in items
    )


def _is_due(ontology: Ontology) -> bool:
    """After a day, and sooner when a file has been imported or feedback removed."""
    job, run, now = latest_job(ontology), usable_run(ontology), timezone.now()
    if job and job.state != Job.State.DONE and now - (job.finished or now) < PAUSE_AFTER_FAILURE:
        return False
    if run is None or run.computed is None:
        return Tag.objects.published(ontology.pk).exists()
    files = ontology.batches.filter(version__gt=run.version, kind="feedback").exclude(name="")
    has_rested = may_repeat(job, inputs_changed=True, now=now, least_rest=timedelta())
    return now - run.computed >= EVERY or (has_rested and files.exists())


def _run(treatment: Treatment, progress: Callable[[float, str], None]) -> dict[str, Any]:
    ontology, began, clock = treatment.setup.ontology, timezone.now(), time.monotonic()
    state, evidence = ontology.feedback, everyones_evidence(treatment)
    readers = compute_readers(treatment, evidence, lambda share: progress(0.2 * share, "Comparing people"))
    arrays, catalogue = readers.as_arrays(), catalogue_of(treatment.setup)
    summary = {"people": len(readers.people), "items": len(catalogue), "readings": len(readers.read)}
    if not treatment.name:
        lists = list_for_everyone(
            Ranker(catalogue, readers),
            roster_of(ontology).numbers(readers.people),
            _tastes(treatment, evidence, readers),
            treatment.method,
            LIST_LENGTH,
            lambda share: progress(0.2 + 0.8 * share, "Choosing everybody's items"),
        )
        arrays |= {f"listed_{name}": column for name, column in lists._asdict().items()}
        summary["items_listed"] = len(np.unique(lists.item))
    file = save_arrays(f"{ontology.uid}/recommending", arrays)
    timed = summary | {"seconds": round(time.monotonic() - clock, 1)}
    fields = {"file": file, "version": state.version, "epoch": state.epoch, "computed": began}
    counted = {} if treatment.name else {"encounters": count_encounters(ontology)}
    with transaction.atomic():
        rows = DailyRun.objects.select_for_update()
        before, _ = rows.get_or_create(ontology=ontology, treatment=treatment.name)
        rows.filter(pk=before.pk).update(**fields, summary=timed | counted)
    if before.file:
        default_storage.delete(before.file)
    return timed


def _tastes(treatment: Treatment, evidence: Evidence, readers: Readers) -> Callable[[int], Taste]:
    ontology, model = treatment.setup.ontology, treatment.setup.model
    roster = roster_of(ontology)
    scores = Event.objects.published(ontology.pk).filter(quality__isnull=False, item__isnull=False)
    scorer, scored = np.array(list(scores.values_list("person", "item")), np.int64).reshape(-1, 2).T
    met = [(roster.numbers(scorer), scored)]
    for first, (log, _) in histories_in_turn(ontology):
        met.append((log.person[log.item >= 0] + first, log.item[log.item >= 0]))
    start, order = group_by(np.concatenate([people for people, _ in met]), len(roster))
    seen = np.concatenate([items for _, items in met])[order]

    def taste_of(person: int) -> Taste:
        interest, own = model.profile(evidence, person).interest, seen[start[person] : start[person + 1]]
        key = int(roster.pks[person])
        return Taste(interest, own, key, readers.read_by(key)).as_drawn(evidence, person)

    return taste_of
