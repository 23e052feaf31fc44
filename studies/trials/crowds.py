"""What a group's calibrated model knows of other people: everything up to the start of the trial's week."""

from contextlib import suppress

from django.core.files.storage import default_storage

from core.derived import load_arrays, save_arrays
from core.memo import Memo
from propagation.calibration.crowd import MOST_EVENTS_IN_REQUEST, Crowd
from propagation.engine.calibrated import Fit, fit, observe
from propagation.models import Calibration
from propagation.profiles.counting import event_count
from propagation.profiles.histories import whole_history
from propagation.profiles.setup import Setup
from propagation.profiles.stored import tags_of
from studies.models import TrialGroup
from studies.trials.measuring.measures import WEEK

_fits: Memo[Fit] = Memo(size=6)


def week_of(group: TrialGroup, at: float) -> int:
    return max(int((at - group.trial.started) // WEEK), 0)


def learn_crowd(group: TrialGroup, setup: Setup, week: int) -> Crowd:
    log, at = whole_history(setup.ontology, estimated=False).log, group.trial.started + week * WEEK
    log = log.take((log.concept < len(setup.snapshot.ids)) & (log.time <= at))
    learnt = fit(observe(log, setup.scope, weights=setup.weights, at=at, tags=tags_of(setup.ontology)))
    return _crowd(f"{group.treatment_name}-week-{week}", learnt, at)


def current_crowd(group: TrialGroup, setup: Setup, *, may_wait: bool = False) -> Crowd:
    """Requests leave a large log to the daily run, and use the week before until then."""
    ontology, week = setup.ontology, week_of(group, setup.at)
    stored = _stored(group) if group.crowd_epoch == ontology.feedback.epoch else None
    if stored and group.crowd_week >= week:
        return stored
    if not may_wait and event_count(ontology) > MOST_EVENTS_IN_REQUEST:
        return stored or Crowd(Calibration(), None)
    crowd = learn_crowd(group, setup, week)
    assert crowd.fit
    file = crowd.calibration.file = save_arrays(f"{ontology.uid}/trials", crowd.fit.to_arrays())
    row = TrialGroup.objects.filter(pk=group.pk, crowd_file=group.crowd_file)
    is_first = row.update(crowd_file=file, crowd_epoch=ontology.feedback.epoch, crowd_week=week)
    if unwanted := group.crowd_file if is_first else file:
        default_storage.delete(unwanted)
    return crowd


def _stored(group: TrialGroup) -> Crowd | None:
    if file := group.crowd_file:
        with suppress(FileNotFoundError):  # replaced this moment, or lost
            learnt = _fits.get(file, lambda: Fit.from_arrays(load_arrays(file)))
            return _crowd(file, learnt, group.trial.started + group.crowd_week * WEEK)
    return None


def _crowd(key: str, learnt: Fit, as_of: float) -> Crowd:
    return Crowd(Calibration(file=key, as_of=as_of, people=learnt.people), learnt)
