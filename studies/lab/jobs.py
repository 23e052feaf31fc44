"""Starting, doing, repeating and deleting runs."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction

from core.access import Account
from core.derived import save_arrays
from core.errors import InputError
from core.jobs import JobRun, JobStopped, cancel_job, job_kind, start_job
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.contexts.saving import apply_changes
from propagation.engine import DEFAULT_WEIGHTS, Parameters
from propagation.profiles.queries import checked_weights
from propagation.profiles.setup import Setup, context_named, default_time
from recommender.recommending.rankers import years_of
from studies.evaluation.design import Design
from studies.evaluation.experiment import Experiment
from studies.evaluation.protocols import fitting_protocol, obstacles
from studies.evaluation.recommenders import score_all
from studies.evaluation.summary import per_person, summarise
from studies.evaluation.sweeps import make_grid, tune
from studies.lab.stored import DataVersion, load
from studies.models import Run

SETTINGS = (
    "ontology",
    "kind",
    "context",
    "context_name",
    "surface",
    "parameters",
    "weights",
    "design",
    "axes",
)


def start_evaluation(
    ontology: Ontology,
    user: Account | None,
    protocol: str | None = None,
    *,
    context: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    weights: Mapping[str, Any] | None = None,
    kind: str = Run.Kind.EVALUATION,
    axes: Mapping[str, Sequence[Any]] | None = None,
    questionnaire: int | None = None,
    **options: Any,
) -> Run:
    """Queue a run. `parameters` and `weights` are laid over the context's; `options` are those of Design.

    With no protocol, the job takes the one that fits the data best. With a `questionnaire`, it reads
    only what that one's respondents gave.
    """
    chosen = apply_changes(context_named(ontology, context), {"parameters": parameters or {}})
    protocol = protocol or ("temporal" if options.get("on_items") else None)
    design = dataclasses.asdict(Design(protocol or "leaf", **options)) | {"protocol": protocol or ""}
    run = Run(
        ontology=ontology,
        kind=kind,
        context=chosen,
        context_name=chosen.name,
        surface=chosen.surface,
        parameters=chosen.parameters,
        weights=DEFAULT_WEIGHTS | chosen.weights | checked_weights(weights or {}),
        design=design | ({"questionnaire": questionnaire} if questionnaire else {}),
    )
    if run.is_sweep and axes:
        setup = setup_of(run)
        grid = make_grid(setup.scope, setup.parameters, axes)
        run.axes = {name: grid[name] for name in axes if axes[name]}
    return _queued(run, user)


def repeat(run: Run, user: Account | None, *, exactly: bool) -> Run:
    """The same settings and seed, on the very same data or on today's."""
    again = Run(**{name: getattr(run, name) for name in SETTINGS})
    if exactly:
        if run.result is None:
            raise InputError(f"{run} has no result to repeat.")
        _require_readable(DataVersion(**run.data), run.ontology)
        again.repeats, again.data = run, run.data
    return _queued(again, user)


def delete_run(run: Run) -> None:
    if run.job:
        cancel_job(run.job)
    run.delete()


def setup_of(run: Run) -> Setup:
    ontology, parameters = run.ontology, Parameters.from_mapping(run.parameters)
    at = run.data["at"] if run.data else default_time(ontology)
    return Setup(ontology, snapshot_of(ontology), run.surface, parameters, run.weights, at)


@job_kind()
def do_run(job: JobRun, run_id: int) -> dict[str, Any]:
    run = Run.objects.select_related("ontology__feedback").filter(pk=run_id).first()
    if run is None:
        raise JobStopped
    job.progress(0, "Reading the feedback")
    if run.data:
        _require_readable(DataVersion(**run.data), run.ontology)
    setup = setup_of(run)
    data, pks, version = load(setup, run.data.get("events"), run.questionnaire_id)
    protocol = run.design["protocol"] or fitting_protocol(obstacles(data))
    design = Design.from_mapping(run.design | {"protocol": protocol})
    if design.on_items:
        data = dataclasses.replace(data, years=years_of(run.ontology))
    result = {}
    if run.is_sweep:
        result["search"], outcome = tune(data, design, setup.parameters, run.axes, job.progress)
    else:
        outcome = score_all(Experiment.plan(data, design), setup.parameters, job.progress)
    result |= summarise(outcome)
    arrays = per_person(outcome)
    job.progress(1, "Saving")
    scores = save_arrays(f"{run.ontology.uid}/runs", arrays | {"people": pks[arrays["people"]]})
    fields = {
        "design": run.design | result["design"],
        "data": run.data or version._asdict(),
        "result": result,
    }
    if not Run.objects.filter(pk=run.pk, scores="").update(**fields, scores=scores):
        default_storage.delete(scores)  # the run was deleted, or an earlier attempt finished it
    kept = set(Run.objects.filter(ontology=run.ontology).values_list("scores", flat=True))
    job.delete_strays(f"{run.ontology.uid}/runs", kept)
    return {"run": run.pk, "url": run.get_absolute_url()}


def _queued(run: Run, user: Account | None) -> Run:
    run.user_id = user.pk if user else None
    with transaction.atomic():
        run.save()
        title = f"{run} of {run.context_name}"
        run.job = start_job(do_run, title, {"run_id": run.pk}, user=user, ontology_id=run.ontology_id)
        run.save(update_fields=["job"])
    return run


def _require_readable(version: DataVersion, ontology: Ontology) -> None:
    if cause := version.lost_by(ontology):
        raise InputError(f"This run cannot be repeated exactly, because {cause}. Run it on today's data.")
