"""Erasing people. The request deletes their rows, and a job then finds every other trace."""

import time
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from core import audit
from core.access import Account
from core.jobs import JobRun, JobStopped, create_job, job_kind, run_job, send_job
from core.models import Job
from obum_site.exports.keeping import delete_exports
from ontology_admin.formats.wording import counted
from ontology_admin.models import Ontology
from propagation.imports.sql import among
from propagation.imports.undoing import prune
from propagation.imports.writer import locked
from propagation.models import Batch, Erasure
from recommender.coldstart.experiments import note_erasures

from . import derived, rows, sources, uploads
from .accounts import close_account, loses_account
from .compacting import compact
from .subjects import Subject, stored_people

PAUSE_AFTER_FAILURE = timedelta(minutes=5)
SAVING_A_FILE = timedelta(seconds=10)  # for so long, a new file may not have its row yet
POLL_SECONDS = 0.2
NOT_COMPACTED = (
    "The database is too large to rewrite while in use. Run VACUUM on it when the site is stopped."
)


@transaction.atomic
def erase_person(
    ontology: Ontology, ident: str, user: Account | None, *, by_themselves: bool = False, queue: bool = True
) -> Job:
    """`user` is None for a command. When this returns, no page or call finds the person."""
    person = stored_people(ontology, [ident]).get(ident)
    account = person.account if person else None
    is_lost = person is not None and loses_account(person, user)
    named_user = None if by_themselves else user
    job, erasures = _record(ontology, [ident], named_user, by_themselves, queue)
    rows.withdraw(ontology, erasures)
    if account:
        close_account(account, ontology.pk, delete=is_lost)
    return job


def follow_withdrawal(
    ontology: Ontology, pseudonyms: Collection[str], user: Account | None, by_themselves: bool
) -> None:
    """For respondents whose answers are about to be deleted."""
    with locked(ontology.pk) as state:
        _, erasures = _record(ontology, pseudonyms, user, by_themselves, queue=True)
        rows.note_what_is_stored(ontology, erasures, state)


def unfinished(ontology: Ontology) -> QuerySet[Erasure]:
    return Erasure.objects.filter(ontology=ontology, finished=None)


def resume_erasures() -> None:
    """An erasure cannot be taken back, so one whose job failed or was cancelled starts again."""
    rested = Q(job=None) | Q(job__finished__lt=timezone.now() - PAUSE_AFTER_FAILURE)
    stopped = Erasure.objects.filter(rested, finished=None)
    for ontology in Ontology.objects.filter(pk__in=stopped.values("ontology")):
        with locked(ontology.pk):
            send_job(job := _new_job(ontology, None))
            stopped.filter(ontology=ontology).update(job=job)


@job_kind()
def erase_traces(run: JobRun, ontology_id: int) -> dict[str, Any]:
    """Takes on all of the ontology's erasures that were asked for before it started."""
    ontology = Ontology.objects.filter(pk=ontology_id).first()
    if ontology is None:
        raise JobStopped
    began = run.job.started or timezone.now()
    _wait_for_jobs(run, ontology, began, 0.0)
    taken = list(unfinished(ontology).filter(requested__lte=began))
    if not taken:  # an earlier job or attempt took them on
        return run.job.result or {"people": 0, "remarks": []}
    named = [erasure for erasure in taken if erasure.subject]  # an earlier attempt may have got that far
    remarks = _scrub(run, ontology, named, began) if named else []
    done = Erasure.objects.filter(pk__in=among([erasure.pk for erasure in taken]))
    done.update(subject=None, job=run.job)
    run.progress(0.8, "Compacting the database")
    if not compact():
        remarks.append(NOT_COMPACTED)
    with transaction.atomic():
        done.update(finished=timezone.now())
        return run.keep_result({"people": len(taken), "remarks": remarks})


def _scrub(run: JobRun, ontology: Ontology, erasures: Sequence[Erasure], began: datetime) -> list[str]:
    """Whatever starts after the files are scrubbed cannot bring anybody back. The rest is waited for."""
    prune(ontology.pk)  # an attempt that died while discarding an upload has left its file
    remarks = _scrub_inputs(run, ontology, erasures, 0.1)
    now = timezone.now()
    _wait_for_jobs(run, ontology, now, 0.3, beside_erasures=True)
    run.progress(0.4, "Deleting what arrived meanwhile")
    with transaction.atomic():
        came_back = rows.withdraw(ontology, erasures)
    if ontology.jobs.exclude(kind=erase_traces.name).filter(finished__gte=began).exists():
        remarks += _scrub_inputs(run, ontology, erasures, 0.45)
    run.progress(0.6, "Deleting results and exports")
    subject = _subject(erasures)
    uploads.scrub_rejected_rows(ontology, subject)
    rows.resummarise(ontology)
    if came_back:
        _wait_for_jobs(run, ontology, timezone.now(), 0.7, beside_erasures=True)
    derived.scrub_runs(ontology, erasures)
    derived.scrub_jobs(ontology, subject)
    derived.delete_results(ontology)
    strays_before = began - SAVING_A_FILE
    if run.job.attempt > 1:  # the last attempt may have died between replacing a file and deleting it
        time.sleep(max(0, (began + SAVING_A_FILE - timezone.now()).total_seconds()))
        strays_before = began
    derived.delete_strays(ontology, strays_before)
    return remarks


def _scrub_inputs(run: JobRun, ontology: Ontology, erasures: Sequence[Erasure], done: float) -> list[str]:
    run.progress(done, "Searching uploads and sources")
    subject = _subject(erasures)
    note_erasures(ontology, {erasure.pk: _subject([erasure]).idents for erasure in erasures})
    sources.scrub_authors(ontology, subject)
    lost = {
        "waiting upload": uploads.scrub_waiting_uploads(ontology, subject),
        "cold-start source": sources.scrub_sources(ontology, subject),
    }
    why = "which held nobody else or could not be rewritten"
    return [f"Deleted {counted(count, what)}, {why}." for what, count in lost.items() if count]


def _wait_for_jobs(
    run: JobRun, ontology: Ontology, before: datetime, done: float, *, beside_erasures: bool = False
) -> None:
    """Until the jobs that started before then have ended, and the imports that were asked for by then.

    An import that waits for a worker is done here, as this may be the only one. Erasures wait only for
    those that started before them, so two never wait for each other.
    """
    others = ontology.jobs.exclude(pk=run.job.pk)
    if beside_erasures:
        others = others.exclude(kind=erase_traces.name)
    importing = ontology.batches.filter(state=Batch.State.IMPORTING).values("job")
    imports = Q(pk__in=importing, created__lte=before, state__in=Job.UNFINISHED)
    awaited = others.filter(imports | Q(state=Job.State.RUNNING, started__lt=before))
    while job := awaited.order_by("pk").first():
        run.progress(done, "Waiting for jobs that may have read the data")
        if job.state == Job.State.QUEUED:
            run_job(job.pk)
        else:
            time.sleep(POLL_SECONDS)


def _record(
    ontology: Ontology, idents: Collection[str], user: Account | None, by_themselves: bool, queue: bool
) -> tuple[Job, list[Erasure]]:
    job = _new_job(ontology, user)
    if queue:
        send_job(job)
    subjects = (Subject.of(ident, None).to_json() for ident in idents)
    erasures = Erasure.objects.bulk_create(
        Erasure(ontology=ontology, subject=one, job=job) for one in subjects
    )
    delete_exports(ontology)
    who = f"one person (erasure {erasures[0].pk})" if len(idents) == 1 else counted(len(idents), "respondent")
    detail = f"Erased {who}" + (", at their own request" if by_themselves else "")
    audit.record(audit.Action.ERASURE, detail, user=user, ontology=ontology)
    return job, erasures


def _new_job(ontology: Ontology, user: Account | None) -> Job:
    arguments = {"ontology_id": ontology.pk}
    return create_job(erase_traces, "Erase personal data", arguments, user=user, ontology_id=ontology.pk)


def _subject(erasures: Sequence[Erasure]) -> Subject:
    return Subject.from_json([erasure.subject or {} for erasure in erasures])
