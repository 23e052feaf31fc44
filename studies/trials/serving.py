"""Answering the recommender: how is this person to be served?"""

from functools import partial

from ontology_admin.models import Ontology
from propagation.models import Person
from recommender.recommending.treatments import Treatment, present
from studies.models import Trial, TrialGroup
from studies.trials.crowds import current_crowd
from studies.trials.enrolling import enrol, enrol_newcomers
from studies.trials.pinning import pinned_treatment

_GROUPS = TrialGroup.objects.select_related("trial").defer("trial__result")


def treatment_in_trial(ontology: Ontology, person: Person, *, looking: bool) -> Treatment | None:
    if not Trial.objects.filter(ontology=ontology, ended=None).exists():
        return None
    own = _GROUPS.filter(assignments__person=person, assignments__running=True)
    group = own.first() or (not looking and enrol(ontology, person) and own.first())
    return pinned_treatment(ontology, group, present(), partial(current_crowd, group)) if group else None


def treatments_for_daily_run(ontology: Ontology) -> list[Treatment]:
    enrol_newcomers(ontology)
    return [
        pinned_treatment(ontology, group, present(), partial(current_crowd, group, may_wait=True))
        for group in _GROUPS.filter(trial__ontology=ontology, trial__ended=None)
    ]
