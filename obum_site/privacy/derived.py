"""People in what was computed: results for everyone, exports, stored runs and the records of jobs."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import numpy as np
from django.core.files.storage import default_storage

from core import storage
from core.derived import load_arrays, save_arrays
from core.models import Job
from obum_site.exports.keeping import delete_exports
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.impact.previewing import measure_impact
from propagation.imports.sql import among
from propagation.models import Calibration, Erasure, Population
from propagation.models.contexts import Chunk
from propagation.profiles.checkpointing import renew_checkpoint
from recommender.models import DailyRun
from recommender.participants.adding import fetch_paper
from studies.models import Run, TrialGroup

from .rows import EMPTIED, keys_of, widen
from .subjects import Subject

# Below the ontology's folder. The scheduler or the next request computes these again.
RECOMPUTED = ("population", "calibration", "recommending", "trials", "coldstart/exports")
# An error quotes a cell, or lists those of what it took for a header.
_QUOTED = re.compile(r"(?<=“)[^”]+(?=”)|(?<=[:,] )[^,:“”]+(?=,|\.$)")


def delete_results(ontology: Ontology) -> None:
    delete_exports(ontology)
    for model in Population, Calibration, Chunk:
        model.objects.filter(context__ontology=ontology).delete()
    DailyRun.objects.filter(ontology=ontology).delete()
    TrialGroup.objects.filter(trial__ontology=ontology).update(crowd_file="")
    ontology.trials.update(result=None, inputs="")
    for folder in RECOMPUTED:
        storage.delete_folder(f"{ontology.uid}/{folder}")
    renew_checkpoint(ontology.pk, lambda: storage.delete_folder(f"{ontology.uid}/cache"))


def scrub_runs(ontology: Ontology, erasures: Sequence[Erasure]) -> None:
    """A run keeps its figures, and loses these people's own scores."""
    erasure_of = {key: erasure for erasure in erasures for key in keys_of(erasure)}
    for run in ontology.runs.exclude(scores="").only("scores", "data"):
        with suppress(FileNotFoundError):
            arrays = load_arrays(run.scores)
            theirs = np.isin(arrays["people"], list(erasure_of))
            for key in arrays["people"][theirs].tolist():  # also if the import that it read has been undone
                widen(erasure_of[key], run.data["version"])
                erasure_of[key].save(update_fields=["first_version", "last_version"])
            if theirs.any():
                rest = {name: values[..., ~theirs] for name, values in arrays.items()}
                file = save_arrays(f"{ontology.uid}/runs", rest)
                default_storage.delete(
                    run.scores if Run.objects.filter(pk=run.pk).update(scores=file) else file
                )


def scrub_jobs(ontology: Ontology, subject: Subject) -> None:
    finished = ontology.jobs.exclude(state__in=Job.UNFINISHED)
    finished.filter(pk__in=ontology.batches.filter(name=EMPTIED).values("job")).delete()
    finished.filter(title__in=among([f"Undo Cold start for {ident}" for ident in subject.idents])).delete()
    for job in ontology.jobs.filter(kind=fetch_paper.name).exclude(state=Job.State.RUNNING):
        if job.arguments["person_id"] in subject.keys:
            job.delete()
    for job in finished.filter(kind=measure_impact.name):
        if heatmap := _heatmap_without(job.result.get("heatmap"), subject):
            finished.filter(pk=job.pk).update(result=job.result | {"heatmap": heatmap})
    names = subject.unmistakable.difference(snapshot_of(ontology).ids)
    for job in finished.exclude(error="").only("error"):
        error = _QUOTED.sub(lambda found: "(erased)" if found[0] in names else found[0], job.error)
        if error != job.error:
            finished.filter(pk=job.pk).update(error=error)


def delete_strays(ontology: Ontology, before: datetime) -> None:
    """Files that a crash left behind, which no row names and which therefore nothing else would scrub."""
    batches = ontology.batches.exclude(upload="", rejected_rows="").values_list("upload", "rejected_rows")
    named = {*names for names in batches}
    named.update(ontology.runs.values_list("scores", flat=True))
    named.update(ontology.knowledge_sources.values_list("file", flat=True))
    unfinished = ontology.jobs.filter(state__in=Job.UNFINISHED)
    in_use = {arguments.get("folder") for arguments in unfinished.values_list("arguments", flat=True)}
    documents = [f"library/{name}" for name in storage.listing(f"{ontology.uid}/library").folders]
    for folder in (f"{ontology.uid}/{name}" for name in ("imports", "runs", "coldstart/sources", *documents)):
        if folder not in in_use:
            storage.delete_strays(folder, named, before)


def _heatmap_without(heatmap: dict[str, Any] | None, subject: Subject) -> dict[str, Any] | None:
    """None if it does not show them. Its first row is everyone."""
    if not heatmap or heatmap["of"] != "people" or subject.idents.isdisjoint(heatmap["rows"][1:]):
        return None
    kept = [row for row, name in enumerate(heatmap["rows"]) if row == 0 or name not in subject.idents]
    return heatmap | {part: [heatmap[part][row] for row in kept] for part in ("rows", "before", "after")}
