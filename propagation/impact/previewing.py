"""An edit's impact: worked out in the request if that is quick, and otherwise by a job."""

from collections.abc import Mapping
from typing import Any

from django.http import Http404

from core.access import Ability, Account
from core.errors import InputError
from core.jobs import JobRun, job_kind, start_job
from ontology_admin.curation.releases.pending import pending_release
from ontology_admin.editing import Plan, plan
from ontology_admin.models import Ontology
from ontology_admin.snapshot import Snapshot
from propagation.impact.measuring import TOP_INTERESTS, Impact, Tally
from propagation.impact.sampling import sample_of
from propagation.models import Context
from propagation.profiles.counting import event_count
from propagation.profiles.roster import roster_of
from propagation.profiles.setup import Setup, context_named

# Up to all three of these, the answer takes a fraction of a second.
INLINE_PEOPLE = 2_000
INLINE_CELLS = 16_000_000  # people × concepts
INLINE_EVENTS = 100_000
# The job may have to wait for others, so a sample gives a first idea.
SMALLEST_SAMPLE, LARGEST_SAMPLE = 20, 200

# What is proposed: `operations`, or a `release` with `choices` and `otherwise`.
Proposal = Mapping[str, Any]


def plan_proposal(ontology: Ontology, proposal: Proposal, base_revision: int | None = None) -> Plan:
    if "operations" in proposal:
        return plan(ontology, proposal["operations"], base_revision)
    merge = pending_release(ontology, proposal["release"]).merge(proposal["choices"], proposal["otherwise"])
    return plan(ontology, merge.edit)


def preview(
    ontology: Ontology,
    proposal: Proposal,
    before: Snapshot,
    after: Snapshot,
    user: Account,
    abilities: frozenset[Ability],
    context_name: str | None = None,
) -> dict[str, Any]:
    """The impact or, beside its heading, the `job` whose result it will be and an `estimate`."""
    context, individuals = context_named(ontology, context_name), Ability.SEE_PEOPLE in abilities
    heading = _heading(context)
    if after.structure is before.structure or not heading["people"]:
        return {**heading, **Tally(heading["people"])._asdict(), "gains": [], "losses": [], "heatmap": None}
    setup, people = Setup.saved(ontology, context), heading["people"]
    affordable = _affordable(ontology, people, len(after.ids))
    if people <= affordable:
        return {**heading, **_at_once(Impact(setup, before, after, individuals))}
    size = max(SMALLEST_SAMPLE, min(affordable // 2, LARGEST_SAMPLE))
    if people >= 2 * size:
        heading["estimate"] = _at_once(Impact(setup, before, after, individuals, sample_of(ontology, size)))
    arguments = {
        "proposal": proposal,
        "revision": before.revision,
        "context_name": context.name,
        "individuals": individuals,
    }
    job = start_job(measure_impact, "Preview an edit's impact", arguments, user=user, ontology_id=ontology.pk)
    return {**heading, "job": job.pk}


def add_to_dry_run(
    ontology: Ontology,
    before: Snapshot,
    after: Snapshot,
    operations: list[Any],
    user: Account,
    abilities: frozenset[Ability],
    **_: Any,
) -> dict[str, Any]:
    return {"impact": preview(ontology, {"operations": operations}, before, after, user, abilities)}


def _heading(context: Context) -> dict[str, Any]:
    return {
        "context": context.name,
        "contexts": list(context.ontology.contexts.values_list("name", flat=True)),
        "people": len(roster_of(context.ontology)),
        "top": TOP_INTERESTS,
    }


def _affordable(ontology: Ontology, people: int, concepts: int) -> int:
    """How many people's profiles can be compared within the request."""
    events = event_count(ontology) or 1
    return min(INLINE_PEOPLE, INLINE_CELLS // concepts, INLINE_EVENTS * people // events)


def _at_once(impact: Impact) -> dict[str, Any]:
    *_, total = impact.tallies()
    return impact.describe(total)


@job_kind()
def measure_impact(
    run: JobRun, proposal: Proposal, revision: int, context_name: str, individuals: bool
) -> dict[str, Any]:
    """While it runs, the job's result is that for the people `checked` so far."""
    ontology = Ontology.objects.get(pk=run.job.ontology_id or 0)
    run.progress(0.0, "Reading feedback")
    try:
        planned = plan_proposal(ontology, proposal, revision)
    except Http404 as error:
        raise InputError(str(error)) from None
    context = context_named(ontology, context_name)
    heading = _heading(context)
    impact = Impact(Setup.saved(ontology, context), planned.before, planned.snapshot, individuals)
    for tally in impact.tallies():
        run.progress(tally.checked / max(heading["people"], 1), "Comparing profiles")
        result = {**heading, **impact.describe(tally)}
        run.claim.update(result=result)
    return result
