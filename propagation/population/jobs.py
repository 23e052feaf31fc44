"""The job that computes a context's results and puts them in place of the old ones."""

from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from core.access import Account
from core.derived import save_arrays
from core.errors import InputError
from core.jobs import JobRun, JobStopped, job_kind, start_job
from core.models import Job
from core.storage import delete_folder, delete_strays
from propagation.calibration.crowd import require_fit
from propagation.models import Context, Population
from propagation.population.computing import compute
from propagation.population.inputs import inputs_of, same_definition
from propagation.population.sharing import discard_chunks
from propagation.profiles.roster import roster_of
from propagation.profiles.setup import Setup


def population_of(context: Context) -> Population:
    folder = f"{context.ontology.uid}/population/{context.pk}"
    return Population.objects.get_or_create(context=context, defaults={"folder": folder})[0]


@transaction.atomic
def start_propagation(context: Context, user: Account | None = None) -> Job:
    """Queue the job, or return the one that is under way: a context never has two."""
    row = Population.objects.filter(pk=population_of(context).pk)
    population = row.select_for_update().get()
    if population.job and not population.job.is_finished:
        return population.job
    inputs = inputs_of(context)
    earlier = population.attempts if same_definition(inputs, population.attempted) and not user else 0
    title = f"Propagate for everyone in “{context.name}”"
    job = start_job(propagate, title, {"context_id": context.pk}, user=user, ontology_id=context.ontology_id)
    row.update(job=job, attempted=inputs, attempts=earlier + 1, stale_since=None)
    return job


@job_kind(clean_up=discard_chunks)
def propagate(run: JobRun, context_id: int) -> dict[str, Any]:
    began = timezone.now()
    context = Context.objects.select_related("ontology__feedback").filter(pk=context_id).first()
    if context is None:
        raise JobStopped
    discard_chunks(context_id)  # of an attempt that died
    require_fit(context)
    # Named before any data is read, so that a change made meanwhile leaves the results stale.
    inputs, folder = inputs_of(context), population_of(context).folder
    if not len(roster_of(context.ontology)):
        raise InputError("There are no people to propagate for. Import feedback first.")
    (tops, chunks_by_worker), summary = compute(Setup.saved(context.ontology, context), run.progress)
    file = save_arrays(folder, tops._asdict())
    if not _publish(run, context_id, inputs=inputs, file=file, summary=summary, computed=began):
        default_storage.delete(file)
        if not Population.objects.filter(pk=context_id).exists():
            delete_folder(folder)
        raise JobStopped
    delete_strays(folder, {file}, before=began)
    return {"context": context.name, "people": summary["people"], "chunks_by_worker": chunks_by_worker}


@transaction.atomic
def _publish(run: JobRun, context_id: int, **results: Any) -> bool:
    """False if the job was stopped, or its context deleted."""
    return not run.should_stop() and bool(
        Population.objects.filter(pk=context_id).update(attempts=0, **results)
    )
