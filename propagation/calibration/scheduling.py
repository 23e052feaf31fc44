"""Deciding when a fit is made again."""

from datetime import datetime, timedelta

from django.db import IntegrityError
from django.utils import timezone

from core.jobs.queue import may_repeat
from propagation.calibration.fitting import fit_inputs, start_refit
from propagation.models import Calibration

GATHERING = timedelta(seconds=5)  # changes within this time share one fit
LEAST_REST = timedelta(seconds=30)
WHAT_IF_LIFE = timedelta(days=1)  # a fit that is only a what-if is not kept up once unused for this long


def refit_stale(now: datetime | None = None) -> None:
    """Look at every fit once, and start the jobs that are due."""
    now = now or timezone.now()
    for calibration in Calibration.objects.select_related("job", "context__ontology__feedback"):
        try:
            _refresh(calibration, now)
        except IntegrityError, Calibration.DoesNotExist:
            continue  # the context was deleted while we looked at it


def _refresh(calibration: Calibration, now: datetime) -> None:
    context = calibration.context
    inputs = fit_inputs(context)
    if inputs == calibration.inputs:
        return
    if context.parameters.get("model") != "calibrated" and now - calibration.used > WHAT_IF_LIFE:
        calibration.delete()
    elif calibration.stale_since is None:
        Calibration.objects.filter(pk=calibration.pk).update(stale_since=now)
    elif now - calibration.stale_since >= GATHERING and _may_start(calibration, inputs, now):
        start_refit(context)


def _may_start(calibration: Calibration, inputs: str, now: datetime) -> bool:
    return may_repeat(
        calibration.job, inputs_changed=calibration.attempted != inputs, now=now, least_rest=LEAST_REST
    )
