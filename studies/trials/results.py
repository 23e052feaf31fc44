"""A trial's figures: computed in the request while it is small, and by a job once it is large."""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from core.jobs import JobRun, JobStopped, job_kind, start_job
from core.models import Job
from propagation.people.events import moment
from propagation.population.inputs import digest
from propagation.profiles.counting import event_count
from recommender.models.recommending import Showing
from studies.models import Assignment, Trial
from studies.trials.measuring.comparing import summarise
from studies.trials.measuring.measures import DAY, MEASURES, WEEK
from studies.trials.measuring.wording import finding, verdict
from studies.trials.observing import ObservedGroup

MOST_ROWS_IN_REQUEST = 30_000  # of events, and of showings
MOST_PROFILES_IN_REQUEST = 5_000  # people × days
MOST_CELLS_IN_REQUEST = 20_000_000  # profiles × concepts
FRESH_ENOUGH = timedelta(minutes=15)  # after a job, for so long no other starts by itself

FIGURE_FIELDS = ("mean", "low", "high", "hits", "cases", "people")
FIGURE_COLUMNS = ("measure", "group", "period", "week", "begins", "share", *FIGURE_FIELDS[1:])
ASSIGNMENT_COLUMNS = ("person", "group", "joined")

Progress = Callable[[float, str], None]


class Figures(NamedTuple):
    """With a `job`, `result` is an earlier one or None, and the job is at work or has failed."""

    result: dict[str, Any] | None
    job: Job | None = None
    is_current: bool = True


def figures_of(trial: Trial, *, refresh: bool = False) -> Figures:
    inputs = _inputs(trial)
    if inputs == trial.inputs:
        return Figures(trial.result)
    if not _is_large(trial):
        return Figures(_store(trial))
    # Figures from before an import was undone or a person erased are not shown.
    earlier = trial.result if trial.inputs.partition(":")[0] == inputs.partition(":")[0] else None
    with transaction.atomic():
        row = Trial.objects.filter(pk=trial.pk)
        job = row.select_for_update().get().job
        if job is None or (job.is_finished and (refresh or _is_due(job, earlier))):
            title, arguments = f"Figures of the trial “{trial.name}”", {"trial_id": trial.pk}
            job = start_job(measure_trial, title, arguments, ontology_id=trial.ontology_id)
            row.update(job=job)
    return Figures(earlier, None if job.state == Job.State.DONE else job, is_current=False)


@job_kind()
def measure_trial(job: JobRun, trial_id: int) -> dict[str, Any]:
    trial = Trial.objects.select_related("ontology__feedback").filter(pk=trial_id).first()
    if trial is None:
        raise JobStopped
    _store(trial, job.progress)
    return {"trial": trial.pk, "url": trial.get_absolute_url()}


def measure(trial: Trial, progress: Progress = lambda done, step: None) -> dict[str, Any]:
    until, groups = _until(trial), list(trial.groups.all())
    names, weeks = [group.name for group in groups], int((until - trial.started) // WEEK) + 1
    cases, sizes, counts = [], [], []
    for place, group in enumerate(groups):

        def report(done: float, place: int = place) -> None:
            progress(0.9 * (place + done) / len(groups), f"Rebuilding the daily profiles of “{names[place]}”")

        report(0)
        observed = ObservedGroup(group, until)
        cases.append(observed.cases(report))
        sizes.append(len(observed.people))
        counts.append({"name": group.name, **observed.counts()})
    progress(0.9, "Comparing the groups")
    summary = summarise(cases, sizes, weeks, trial.seed)
    findings = {name: finding(figures, names) for name, figures in summary.items()}
    return {
        "as_of": moment(until).isoformat(),
        "weeks": [moment(trial.started + week * WEEK).isoformat() for week in range(weeks)],
        "groups": counts,
        "verdict": verdict(findings),
        "measures": [
            {"measure": name, **MEASURES[name]._asdict(), "finding": findings[name], **figures}
            for name, figures in summary.items()
        ],
    }


def figure_rows(result: dict[str, Any]) -> Iterator[list[Any]]:
    """Rows of `FIGURE_COLUMNS`."""
    for measured in result["measures"]:
        for group, figures in zip(result["groups"], measured["groups"], strict=True):
            periods = [("overall", "", result["weeks"][0], figures["overall"])] + [
                (period, week + 1, result["weeks"][week], figure)
                for period in ("weekly", "cumulative")
                for week, figure in enumerate(figures[period])
            ]
            for *period, figure in periods:
                if figure:
                    yield [measured["measure"], group["name"], *period, *map(figure.get, FIGURE_FIELDS)]


def assignment_rows(trial: Trial) -> list[list[Any]]:
    """Rows of `ASSIGNMENT_COLUMNS`."""
    assigned = Assignment.objects.filter(group__trial=trial, person__batch__version__isnull=False)
    rows = assigned.order_by("pk").values_list("person__ident", "group__name", "joined")
    return [[person, group, moment(joined).isoformat()] for person, group, joined in rows]


def _store(trial: Trial, progress: Progress = lambda done, step: None) -> dict[str, Any]:
    inputs, result = _inputs(trial), measure(trial, progress)
    Trial.objects.filter(pk=trial.pk).update(result=result, inputs=inputs)
    return result


def _inputs(trial: Trial) -> str:
    """`EPOCH:REST`. Clicks and drawings raise the feedback's version, and showings do not."""
    state, day = trial.ontology.feedback, (_until(trial) - trial.started) // DAY
    shown = Showing.objects.aggregate(Max("pk")) if trial.is_running else None  # anybody's, which is quick
    rest = digest(state.version, state.tags_version, day, trial.ended, trial.enrolled, shown)
    return f"{state.epoch}:{rest}"


def _is_large(trial: Trial) -> bool:
    days, groups = (_until(trial) - trial.started) // DAY + 1, trial.groups.all()
    profiles = trial.enrolled * days
    return (
        profiles > MOST_PROFILES_IN_REQUEST
        or profiles * trial.ontology.concepts.count() > MOST_CELLS_IN_REQUEST
        or (days > 7 and any(group.parameters["model"] == "calibrated" for group in groups))
        or event_count(trial.ontology) > MOST_ROWS_IN_REQUEST
        or _showings(trial).order_by()[MOST_ROWS_IN_REQUEST:].exists()
    )


def _is_due(finished: Job, earlier: dict[str, Any] | None) -> bool:
    if finished.state == Job.State.DONE and earlier is None:
        return True
    return finished.finished is None or timezone.now() - finished.finished > FRESH_ENOUGH


def _showings(trial: Trial) -> QuerySet[Showing]:
    return Showing.objects.filter(person__assignments__group__trial=trial, time__lte=_until(trial))


def _until(trial: Trial) -> float:
    return max(trial.ended or time.time(), trial.started)
