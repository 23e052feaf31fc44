"""Fitting a context's crowd and putting the result in place of the old one, at once or as a job."""

from collections.abc import Callable
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from core.derived import save_arrays
from core.jobs import JobRun, JobStopped, job_kind, start_job
from core.models import Job
from propagation.engine.calibrated import fit, observe
from propagation.models import Calibration, Context
from propagation.population.inputs import digest
from propagation.profiles.histories import whole_history
from propagation.profiles.setup import Setup
from propagation.profiles.stored import tags_of

FIT_FORMAT = 1  # raise it when a stored fit changes in shape or meaning


def calibration_of(context: Context) -> Calibration:
    defaults = {"folder": f"{context.ontology.uid}/calibration/{context.pk}", "used": timezone.now()}
    return Calibration.objects.get_or_create(context=context, defaults=defaults)[0]


def fit_inputs(context: Context) -> str:
    """`DEFINITION:DATA:FORMAT`. Taking events away, as erasing a person does, changes the definition."""
    ontology, state = context.ontology, context.ontology.feedback
    definition = digest(context.surface, context.weights, state.epoch)
    return (
        f"{definition}:{digest(ontology.structure_version, state.version, state.tags_version)}:{FIT_FORMAT}"
    )


def is_usable(calibration: Calibration) -> bool:
    return calibration.inputs.endswith(f":{FIT_FORMAT}")


def refit(context: Context, progress: Callable[[float, str], None] = lambda done, step: None) -> Calibration:
    """Returns the row as it then is: of two fits that overlap, the one that read its data last stays."""
    began, inputs, folder = timezone.now(), fit_inputs(context), calibration_of(context).folder
    progress(0.0, "Reading feedback")
    setup, log = Setup.saved(context.ontology, context), whole_history(context.ontology, estimated=False).log
    evidence = observe(log, setup.scope, weights=setup.weights, at=setup.at, tags=tags_of(context.ontology))
    events = len(log)
    del log  # fitting needs the room
    learnt = fit(evidence, progress=lambda done: progress(0.3 + 0.7 * done, "Learning from the crowd"))
    file = save_arrays(folder, learnt.to_arrays())
    facts = {
        "inputs": inputs,
        "fitted": began,
        "as_of": setup.at,
        "events": events,
        "people": learnt.people,
    }
    rows = Calibration.objects.filter(pk=context.pk)
    with transaction.atomic():
        older = rows.filter(Q(fitted=None) | Q(fitted__lte=began))
        replaced = older.select_for_update().values_list("file", flat=True).first()
        is_published = older.update(file=file, stale_since=None, **facts)
    if unwanted := replaced if is_published else file:
        default_storage.delete(unwanted)
    return rows.get()


@transaction.atomic
def start_refit(context: Context) -> Job:
    """Queue the job, or return the one that is under way."""
    row = Calibration.objects.filter(pk=calibration_of(context).pk)
    job = row.select_for_update().get().job
    if job is None or job.is_finished:
        title = f"Learn from the crowd in “{context.name}”"
        job = start_job(refit_crowd, title, {"context_id": context.pk}, ontology_id=context.ontology_id)
        row.update(job=job, attempted=fit_inputs(context))
    return job


@job_kind()
def refit_crowd(run: JobRun, context_id: int) -> dict[str, Any]:
    try:
        context = Context.objects.select_related("ontology__feedback").get(pk=context_id)
        calibration = calibration_of(context)
        if calibration.inputs != fit_inputs(context):
            calibration = refit(context, run.progress)
    except Context.DoesNotExist, Calibration.DoesNotExist:
        raise JobStopped from None
    run.delete_strays(calibration.folder, {calibration.file})
    return {"context": context.name, "people": calibration.people}
