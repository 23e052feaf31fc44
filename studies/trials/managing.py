"""Starting, ending and deleting trials."""

import secrets
import time
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from core.access import Account
from core.errors import InputError
from core.jobs import cancel_job
from ontology_admin.models import Ontology
from propagation.contexts.saving import apply_changes
from propagation.engine import DEFAULT_WEIGHTS
from propagation.profiles.roster import EVERYONE, cohort_named
from propagation.profiles.setup import context_named
from recommender.ranking.methods import DEFAULT_METHOD, checked_method
from recommender.recommending.daily import start_daily_run
from studies.models import Assignment, Trial, TrialGroup
from studies.trials.enrolling import assign, enrol_newcomers, free_people, lock_assignments, running_trials

FEWEST_GROUPS, MOST_GROUPS = 2, 6
MOST_RUNNING = 10  # every group of each adds to the daily run
LARGEST_SEED = 2**31 - 1


@transaction.atomic
def start_trial(
    ontology: Ontology,
    name: str,
    groups: Sequence[Mapping[str, Any]],
    *,
    description: str = "",
    cohort: str = EVERYONE,
    seed: int | None = None,
    user: Account | None = None,
) -> Trial:
    """A group has a `name`, and perhaps `context`, `model`, `parameters`, `method`, `flat` and `may_draw`."""
    lock_assignments(ontology)
    planned, people = _planned_groups(ontology, groups), _recruits(ontology, cohort)
    ontology.refresh_from_db(fields=["revision"])  # after the contexts, so that it has all their concepts
    trial = ontology.trials.create(
        name=name,
        description=description,
        cohort=cohort,
        seed=secrets.randbelow(1_000_000) if seed is None else seed,
        revision=ontology.revision,
        started=time.time(),
        user_id=user.pk if user else None,
    )
    for group in planned:
        group.trial = trial
        group.save()
    assign(trial, people, trial.started)
    start_daily_run(ontology)  # it finds similar people under each group's settings
    return trial


@transaction.atomic
def end_trial(trial: Trial) -> None:
    """Its people are served as usual again, and its figures stop at this moment."""
    lock_assignments(trial.ontology)
    Trial.objects.filter(pk=trial.pk, ended=None).update(ended=time.time())
    Assignment.objects.filter(group__trial=trial).update(running=False)
    trial.refresh_from_db(fields=["ended"])


def delete_trial(trial: Trial) -> None:
    if trial.is_running:
        raise InputError(f"“{trial.name}” is running. End it before you delete it.")
    if trial.job:
        cancel_job(trial.job)
    trial.delete()


def _planned_groups(ontology: Ontology, groups: Sequence[Mapping[str, Any]]) -> list[TrialGroup]:
    if not FEWEST_GROUPS <= len(groups) <= MOST_GROUPS:
        raise InputError(f"A trial has {FEWEST_GROUPS} to {MOST_GROUPS} groups, not {len(groups)}.")
    planned: dict[str, TrialGroup] = {}
    for given in groups:
        name = " ".join(given["name"].split())
        if name.casefold() in planned:
            raise InputError(f"Two groups are named “{name}”. Give each a name of its own.")
        try:
            planned[name.casefold()] = _group(ontology, name, given)
        except InputError as error:
            raise InputError(f"Group “{name}”: {error}") from None
    return list(planned.values())


def _group(ontology: Ontology, name: str, given: Mapping[str, Any]) -> TrialGroup:
    changes = {**given.get("parameters", {}), **({"model": given["model"]} if given.get("model") else {})}
    context = apply_changes(context_named(ontology, given.get("context")), {"parameters": changes})
    if given.get("flat") and context.parameters["model"] == "calibrated":
        raise InputError("The calibrated model needs the hierarchy. Choose another model for flat topics.")
    return TrialGroup(
        name=name,
        context=context.name,
        surface=context.surface,
        parameters=context.parameters,
        weights=DEFAULT_WEIGHTS | context.weights,
        method=checked_method(given.get("method", DEFAULT_METHOD)),
        flat=given.get("flat", False),
        may_draw=given.get("may_draw", True),
    )


def _recruits(ontology: Ontology, cohort: str) -> list[int]:
    running = running_trials(ontology)
    if len(running) >= MOST_RUNNING:
        raise InputError(f"At most {MOST_RUNNING} trials run at once. End one first.")
    for other in running:
        if other.cohort in (EVERYONE, cohort):
            raise InputError(
                f"These people are in “{other.name}”, and nobody is in two trials. End it first."
            )
    enrol_newcomers(ontology)
    people = free_people(ontology, cohort)
    if not people and len(cohort_named(ontology, cohort).people):
        raise InputError("All these people are in other running trials. End one, or choose other people.")
    return people
