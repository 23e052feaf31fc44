"""A context's results and their state, as pages and the API show them. Aggregates only."""

from datetime import UTC, datetime
from typing import Any

from core.access import Ability
from core.models import Job
from ontology_admin.snapshot import Snapshot, snapshot_of
from propagation.models import Context, Population
from propagation.population.inputs import inputs_of
from propagation.population.scheduling import has_people, is_suspended
from propagation.profiles.roster import SMALLEST_ANONYMOUS_COHORT

STATES = {
    "no_people": "No people yet",
    "waiting": "About to be computed",
    "computing": "Computing",
    "current": "Up to date",
    "stale": "About to be refreshed",
    "failed": "Failed",
    "paused": "Paused",
}


def state_of(context: Context, data: str | None = None, people: bool | None = None) -> str:
    """A key of STATES. A list of contexts passes `data_inputs` and `has_people`, which they share."""
    if not (has_people(context.ontology) if people is None else people):
        return "no_people"
    population: Population | None = getattr(context, "population", None)
    if population is None:
        return "waiting"
    inputs, job = inputs_of(context, data), population.job
    if job and not job.is_finished:
        return "computing"
    if population.inputs == inputs:
        return "current"
    if job and job.state == Job.State.FAILED:
        return "failed"
    if is_suspended(population, inputs):
        return "paused"
    return "stale" if population.inputs else "waiting"


def population_report(context: Context, abilities: frozenset[Ability]) -> dict[str, Any]:
    state = state_of(context)
    report: dict[str, Any] = {"state": state, "state_text": STATES[state], "job": None, "results": None}
    population: Population | None = getattr(context, "population", None)
    if population is None or state == "no_people":
        return report
    if job := population.job:
        report["job"] = {"id": job.pk, "progress": job.progress, "step": job.step, "error": job.error}
    if population.inputs:
        smallest = 0 if Ability.SEE_PEOPLE in abilities else SMALLEST_ANONYMOUS_COHORT
        results = _labelled(population.summary, snapshot_of(context.ontology), smallest)
        report["results"] = {**results, "computed": population.computed}
    return report


def _labelled(summary: dict[str, Any], snapshot: Snapshot, smallest: int) -> dict[str, Any]:
    """Labels are added on reading, so a rename needs no job. Groups of fewer than `smallest` are left out."""

    def named(pairs: list[tuple[int, float]], measure: str) -> list[dict[str, Any]]:
        return [{**snapshot.describe_with_parent(key), measure: value} for key, value in pairs]

    cohorts = [
        {
            **cohort,
            "top": named(cohort["top"], "interest"),
            "distinctive": named(cohort["distinctive"], "lead"),
        }
        for cohort in summary["cohorts"]
        if cohort["people"] >= smallest
    ]
    return {
        **summary,
        "as_of": datetime.fromtimestamp(summary["as_of"], UTC),
        "branches": [snapshot.describe(key) for key in summary["branches"]],
        "common": named(summary["common"], "people") if summary["people"] >= smallest else [],
        "cohorts": cohorts,
        "cohorts_hidden": len(summary["cohorts"]) - len(cohorts),
    }
