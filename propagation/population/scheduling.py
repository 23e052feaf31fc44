"""Deciding when a context's results are computed again."""

from datetime import datetime, timedelta

from django.db import IntegrityError
from django.utils import timezone

from core.jobs.queue import REST_FACTOR
from core.models import Job
from ontology_admin.access import published
from ontology_admin.models import Ontology
from propagation.models import Context, Person, Population
from propagation.population.inputs import data_inputs, inputs_of, same_definition
from propagation.population.jobs import population_of, start_propagation

QUIET = timedelta(seconds=2)  # how long the inputs must stay the same
LONGEST_WAIT = timedelta(seconds=30)  # for inputs that never do
RETRY_PAUSE = timedelta(seconds=30)  # times the number of failures
MOST_ATTEMPTS = 3


def has_people(ontology: Ontology) -> bool:
    return Person.objects.published(ontology.pk).exists()


def refresh_stale(now: datetime | None = None) -> None:
    """Look at every context once, and start the jobs that are due."""
    for ontology in published().select_related("feedback"):
        try:
            _refresh(ontology, now or timezone.now())
        except IntegrityError, Context.DoesNotExist, Population.DoesNotExist:
            continue  # the context was deleted while we looked at it


def is_suspended(population: Population, inputs: str) -> bool:
    """Whether only a user, or a change that might help, starts another job."""
    job = population.job
    if job and job.state == Job.State.CANCELLED and population.attempted == inputs:
        return True
    return population.attempts >= MOST_ATTEMPTS and same_definition(inputs, population.attempted)


def _refresh(ontology: Ontology, now: datetime) -> None:
    """One job at a time for an ontology, the longest wait first, so that other work still finds a worker."""
    if not has_people(ontology):
        for population in Population.objects.filter(context__ontology=ontology):
            population.delete()
        return
    data = data_inputs(ontology)
    contexts = ontology.contexts.select_related("population__job").defer("population__summary")
    watched = [_watch(context, inputs_of(context, data), now) for context in contexts]
    if any(population.job and not population.job.is_finished for population in watched):
        return
    rest_ends = max((_rest_end(population.job) for population in watched if population.job), default=now)
    if due := [population for population in watched if _is_due(population, now, rest_ends)]:
        start_propagation(min(due, key=lambda population: population.stale_since or now).context)


def _watch(context: Context, inputs: str, now: datetime) -> Population:
    """Note when the inputs change and when the results fall behind. Nothing is written otherwise."""
    population = getattr(context, "population", None) or population_of(context)
    noted = {
        "seen": inputs,
        "seen_since": population.seen_since if population.seen == inputs else now,
        "stale_since": None if population.inputs == inputs else population.stale_since or now,
    }
    if any(getattr(population, name) != value for name, value in noted.items()):
        Population.objects.filter(pk=population.pk).update(**noted)
        vars(population).update(noted)
    return population


def _is_due(population: Population, now: datetime, rest_ends: datetime) -> bool:
    if not (population.stale_since and population.seen_since) or is_suspended(population, population.seen):
        return False
    is_settled = now - population.seen_since >= QUIET or now - population.stale_since >= LONGEST_WAIT
    return is_settled and _has_rested(population, now, rest_ends)


def _rest_end(job: Job) -> datetime:
    finished = job.finished or job.created
    return finished + REST_FACTOR * (finished - (job.started or finished))


def _has_rested(population: Population, now: datetime, rest_ends: datetime) -> bool:
    """New data waits for the rest after any context's job, as all workers may help with each of those."""
    job = population.job
    if not (job and job.started and job.finished and same_definition(population.seen, population.attempted)):
        return True
    pause = RETRY_PAUSE * population.attempts if job.state == Job.State.FAILED else timedelta()
    return now >= max(job.finished + pause, rest_ends)
