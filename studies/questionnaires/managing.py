"""What a researcher does to a questionnaire."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from core import limits
from core.access import Account
from core.errors import ConflictError, InputError
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.profiles.setup import Setup, context_named
from studies.evaluation.protocols import obstacles
from studies.lab.jobs import start_evaluation
from studies.lab.stored import load
from studies.models import Answer, Questionnaire, Run
from studies.questionnaires.concepts import live_key
from studies.questionnaires.ratings import erase, store_unfinished

RATING_PROTOCOLS = ("leaf", "mixed", "upward", "downward")


def save_questionnaire(questionnaire: Questionnaire, changes: Mapping[str, Any]) -> Questionnaire:
    """Create or change one. `changes` holds checked fields, with concepts by id or label."""
    changes = dict(changes)
    if "concepts" in changes:
        snapshot = snapshot_of(questionnaire.ontology)
        changes["concepts"] = list(dict.fromkeys(live_key(snapshot, name) for name in changes["concepts"]))
    with transaction.atomic():
        if questionnaire.pk:
            questionnaire.refresh_from_db(from_queryset=Questionnaire.objects.select_for_update())
            _keep_meaning(questionnaire, changes)
        for name, value in changes.items():
            setattr(questionnaire, name, value)
        _check_scale(questionnaire.low, questionnaire.high)
        questionnaire.save()
    if not questionnaire.is_open:
        store_unfinished(questionnaire)
    return questionnaire


def delete_questionnaire(questionnaire: Questionnaire, user: Account | None = None) -> None:
    """Its ratings go with it: without it, there is no record of consent and no way to withdraw."""
    Questionnaire.objects.filter(pk=questionnaire.pk).update(is_open=False)
    with transaction.atomic():
        erase(questionnaire.ontology, questionnaire.respondents.all(), user)
        cohort = questionnaire.cohort
        questionnaire.delete()
        if cohort:
            cohort.delete()


def evaluate(questionnaire: Questionnaire, user: Account) -> Run:
    """Start the Lab on its respondents' ratings, under the first protocol for ratings that they support."""
    if not Answer.objects.filter(respondent__questionnaire=questionnaire, value__isnull=False).exists():
        raise InputError("Nobody has given a rating yet. Share the link first.")
    store_unfinished(questionnaire)
    ontology = Ontology.objects.get(pk=questionnaire.ontology_id)
    setup = Setup.saved(ontology, context_named(ontology))
    found = obstacles(load(setup, questionnaire=questionnaire.pk).history)
    protocol = next((name for name in RATING_PROTOCOLS if not found[name]), None)
    if protocol is None:
        raise InputError(f"There are too few answers to evaluate. {found['leaf']}")
    return start_evaluation(ontology, user, protocol, questionnaire=questionnaire.pk)


def _keep_meaning(questionnaire: Questionnaire, changes: Mapping[str, Any]) -> None:
    now = {name: getattr(questionnaire, name) for name in Questionnaire.MEANING}
    if (
        any(changes.get(name, value) != value for name, value in now.items())
        and questionnaire.respondents.exists()
    ):
        raise ConflictError(
            "People have started to answer, so the question and its scale can no longer change. "
            "Make a copy of the questionnaire, or delete its respondents first."
        )


def _check_scale(low: int, high: int) -> None:
    if not -limits.SCALE_END <= low < high <= limits.SCALE_END:
        raise InputError(
            f"A scale runs from low to high, both within ±{limits.SCALE_END}; {low} to {high} does not."
        )
    if high - low >= limits.SCALE_POINTS:
        raise InputError(
            f"A scale has at most {limits.SCALE_POINTS} points; {low} to {high} has {high - low + 1}."
        )
