"""Giving people their groups, once and for good."""

import time

from django.db import transaction

from core.bulk import insert_rows
from core.errors import InputError
from ontology_admin.models import Ontology
from propagation.models import FeedbackState, Person
from propagation.profiles.roster import EVERYONE, cohort_named, roster_of
from studies.models import Assignment, Trial
from studies.trials.measuring.allocation import allocate


def lock_assignments(ontology: Ontology) -> None:
    """Until the transaction ends, no one else assigns or erases this ontology's people."""
    ontology.feedback = FeedbackState.objects.select_for_update().get(pk=ontology.pk)


def free_people(ontology: Ontology, cohort: str) -> list[int]:
    """The cohort's people who are in no running trial, as primary keys."""
    members = roster_of(ontology).pks[cohort_named(ontology, cohort).people]
    busy = Assignment.objects.filter(running=True, group__trial__ontology=ontology)
    return sorted(set(members.tolist()) - set(busy.values_list("person", flat=True)))


def enrol_newcomers(ontology: Ontology) -> None:
    """Someone who fits several running trials joins the oldest."""
    for trial in running_trials(ontology):
        if _waiting(trial):
            with transaction.atomic():
                lock_assignments(ontology)
                assign(trial, _waiting(trial), time.time())


def enrol(ontology: Ontology, person: Person) -> bool:
    """For a person who arrives between two rounds of `enrol_newcomers`. False if no trial is for them."""
    trial = next((trial for trial in running_trials(ontology) if _is_in(person, trial.cohort)), None)
    if trial:
        with transaction.atomic():
            lock_assignments(ontology)
            if not Assignment.objects.filter(person=person, running=True).exists():
                assign(trial, [person.pk], time.time())
    return trial is not None


def assign(trial: Trial, people: list[int], when: float) -> None:
    """Call it under `lock_assignments`."""
    row = Trial.objects.filter(pk=trial.pk, ended=None)
    taken = row.values_list("enrolled", flat=True).first()
    if taken is None:
        return
    groups = list(trial.groups.values_list("pk", flat=True))
    places = allocate(trial.seed, len(groups), taken, len(people))
    rows = ((groups[place], person, when, True) for place, person in zip(places, people, strict=True))
    insert_rows(Assignment, ["group", "person", "joined", "running"], rows)
    trial.enrolled = taken + len(people)
    row.update(enrolled=trial.enrolled)


def running_trials(ontology: Ontology) -> list[Trial]:
    return list(ontology.trials.filter(ended=None).defer("result"))


def _waiting(trial: Trial) -> list[int]:
    try:
        return free_people(trial.ontology, trial.cohort)
    except InputError:  # the cohort was deleted; those who are in stay in
        return []


def _is_in(person: Person, cohort: str) -> bool:
    by_attribute = (f"{name}={value}" for name, value in person.attributes.items())
    return cohort == EVERYONE or cohort in by_attribute or person.cohorts.filter(name=cohort).exists()
