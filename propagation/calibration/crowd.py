"""The fit that a request uses: the stored one, one made on the spot, or none while a job makes it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.utils import timezone

from core.derived import load_arrays
from core.memo import Memo
from core.models import Job
from propagation.calibration.fitting import calibration_of, fit_inputs, is_usable, refit, start_refit
from propagation.engine.calibrated import SMALLEST_CROWD, Fit
from propagation.models import Calibration, Context
from propagation.population.inputs import same_definition
from propagation.profiles.counting import event_count

MOST_EVENTS_IN_REQUEST = 100_000
MOST_EVENTS_TO_OUTGROW = 2_000  # a fit of so few is redone in the request once they have grown by half
RETRY_PAUSE = timedelta(minutes=1)

_fits: Memo[Fit] = Memo(size=6)


@dataclass(frozen=True, eq=False)
class Crowd:
    """`fit` is None while the first one is on its way."""

    calibration: Calibration
    fit: Fit | None

    @property
    def key(self) -> str:
        return self.calibration.file if self.fit else ""

    def report(self, at: float) -> dict[str, Any]:
        """What a profile as of `at` says about the crowd behind it."""
        calibration, as_of = self.calibration, self.calibration.as_of if self.fit else None
        job = calibration.job
        state = "ready" if self.fit else "stopped" if job and job.is_finished else "fitting"
        return {
            "state": state,
            "people": calibration.people if self.fit else 0,
            "as_of": None if as_of is None else datetime.fromtimestamp(0, UTC) + timedelta(seconds=as_of),
            "job": job.pk if job and not self.fit else None,
            "note": _note(state, calibration.people, as_of is not None and at < as_of),
        }


def crowd_of(context: Context) -> Crowd:
    """A fit that is a little behind is served as it is; the scheduler replaces it."""
    calibration, now = calibration_of(context), timezone.now()
    if now - calibration.used > timedelta(hours=1):
        Calibration.objects.filter(pk=context.pk).update(used=now)
    fit = _stored(calibration)
    if (fit is None or _is_far_behind(calibration, context)) and not _has_more(
        context, MOST_EVENTS_IN_REQUEST
    ):
        calibration = refit(context)
        fit = _stored(calibration)
    if fit is None and not _has_just_stopped(calibration.job, now):
        calibration.job = start_refit(context)
    return Crowd(calibration, fit)


def require_fit(context: Context) -> None:
    """For jobs, which can wait: a context saved with this model gets a fit of its present definition."""
    if context.parameters.get("model") == "calibrated":
        calibration = calibration_of(context)
        if _stored(calibration) is None or not same_definition(calibration.inputs, fit_inputs(context)):
            refit(context)


def _stored(calibration: Calibration) -> Fit | None:
    if not is_usable(calibration):
        return None
    try:
        return _fits.get(calibration.file, lambda: Fit.from_arrays(load_arrays(calibration.file)))
    except FileNotFoundError:  # replaced this moment, or lost
        Calibration.objects.filter(pk=calibration.pk, file=calibration.file).update(inputs="", file="")
        calibration.refresh_from_db()
        return _stored(calibration)


def _is_far_behind(calibration: Calibration, context: Context) -> bool:
    inputs, events = fit_inputs(context), calibration.events
    if not same_definition(inputs, calibration.inputs):
        return True
    return (
        inputs != calibration.inputs
        and events <= MOST_EVENTS_TO_OUTGROW
        and _has_more(context, events * 3 // 2)
    )


def _has_more(context: Context, events: int) -> bool:
    return event_count(context.ontology) > events


def _has_just_stopped(job: Job | None, now: datetime) -> bool:
    return bool(job and job.finished and job.state != Job.State.DONE and now - job.finished < RETRY_PAUSE)


def _note(state: str, people: int, is_earlier: bool) -> str:
    alone = "interest comes from own feedback and the hierarchy alone."
    if state == "fitting":
        return f"The model is learning from the crowd. Until it is done, {alone}"
    if state == "stopped":
        return f"Learning from the crowd stopped (see Jobs); it retries in a minute. Until then, {alone}"
    if not people:
        return f"A crowd needs feedback from {SMALLEST_CROWD} people. Until then, {alone}"
    if is_earlier:
        return "Own feedback is as of the chosen time, but the crowd's share includes later events."
    return ""
