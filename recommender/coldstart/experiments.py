"""The bootstrapping experiment as a job, whose result holds all its figures."""

from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet

from core.access import Account
from core.jobs import JobRun, job_kind, start_job
from core.models import Job
from ontology_admin.models import Ontology
from recommender.coldstart.knowledge import knowledge_of
from recommender.community.experiment import Design, run_experiment
from recommender.community.profiles import Method


def start_experiment(ontology: Ontology, design: Design, method: Method, user: Account | None = None) -> Job:
    arguments = {"ontology_id": ontology.pk, "design": asdict(design), "method": asdict(method)}
    return start_job(experiment, "Cold-start experiment", arguments, user=user, ontology_id=ontology.pk)


@job_kind()
def experiment(
    run: JobRun, ontology_id: int, design: dict[str, Any], method: dict[str, Any]
) -> dict[str, Any]:
    run.progress(0.05, "Reading publications")
    network = knowledge_of(Ontology.objects.get(pk=ontology_id)).network
    run.progress(0.3, "Replaying the years")
    return run_experiment(
        network, Design(**design), Method(**method), lambda done: run.progress(0.5 + done / 2)
    )


def experiments_of(ontology: Ontology) -> QuerySet[Job]:
    return ontology.jobs.filter(kind=experiment.name, state=Job.State.DONE).order_by("-pk")


def note_erasures(ontology: Ontology, idents: Mapping[int, Collection[str]]) -> None:
    """`idents` are those of each erasure. Call it while publications and relations still name them."""
    jobs = list(experiments_of(ontology))
    known = knowledge_of(ontology).network.index if jobs else {}
    if named := {erasure for erasure, own in idents.items() if any(ident in known for ident in own)}:
        for job in jobs:
            job.result["erasures"] = sorted(named.union(job.result.get("erasures", ())))
            job.save(update_fields=["result"])


def figures_of(job: Job) -> dict[str, Any]:
    """`people_erased` counts those in its publications and relations who have been erased since."""
    figures = dict(job.result)
    erasures = figures.pop("erasures", ())
    return figures | {"people_erased": len(erasures)}


def result_table(result: dict[str, Any]) -> tuple[list[str], list[list[Any]]]:
    return ["profile", "measure", "years_of_use", "mean", "margin_95"], [
        [series, measure, step, mean, margin]
        for series, measures in result["series"].items()
        for measure, values in measures.items()
        for step, (mean, margin) in enumerate(zip(values["mean"], values["margin"], strict=True))
    ]
