"""Turning answers into ratings, and taking those out again."""

from itertools import count

from django.db import transaction
from django.db.models import F, Q, QuerySet

from core.access import Account
from core.errors import InputError
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.imports.direct import add_feedback
from propagation.imports.undoing import delete_rows, prune, withdraw
from propagation.imports.writer import locked
from propagation.models import Batch, Cohort, Event, Person
from studies.models import Answer, Questionnaire, Respondent
from studies.signals import erasing_respondents

RATED_ANEW = Q(value__isnull=False) & (Q(stored=None) | ~Q(stored=F("value")))
TAKEN_BACK = Q(value=None, stored__isnull=False)


def store_ratings(respondent: Respondent) -> None:
    """Bring the respondent's ratings in line with their answers. Call it with their row locked."""
    ontology = respondent.questionnaire.ontology
    with locked(ontology.pk):
        retracting = respondent.answers.filter(TAKEN_BACK).exists()
        if retracting:
            _retract(Respondent.objects.filter(pk=respondent.pk))
            respondent.answers.update(stored=None)
        if answers := list(respondent.answers.filter(RATED_ANEW)):
            _import(respondent, answers)
            respondent.answers.update(stored=F("value"))
            _join_cohort(respondent)
        if retracting:
            prune(ontology.pk)


def store_unfinished(questionnaire: Questionnaire) -> None:
    """Make ratings of the answers of those who stopped part of the way."""
    waiting = Answer.objects.filter(RATED_ANEW, respondent__questionnaire=questionnaire).order_by()
    for pk in set(waiting.values_list("respondent", flat=True)):
        with transaction.atomic():
            if respondent := questionnaire.respondents.select_for_update().filter(pk=pk).first():
                store_ratings(respondent)


@transaction.atomic
def erase(
    ontology: Ontology,
    respondents: QuerySet[Respondent],
    user: Account | None = None,
    *,
    by_themselves: bool = False,
) -> None:
    """Delete these respondents with their consent, answers, ratings and pseudonymous people."""
    pseudonyms = list(respondents.select_for_update().values_list("pseudonym", flat=True))
    with locked(ontology.pk):
        if pseudonyms:
            asker = {"user": user, "by_themselves": by_themselves}
            erasing_respondents.send(Respondent, ontology=ontology, pseudonyms=pseudonyms, **asker)
        _retract(respondents)
        respondents.delete()
        prune(ontology.pk)


def _import(respondent: Respondent, answers: list[Answer]) -> None:
    questionnaire = respondent.questionnaire
    ontology, ids = questionnaire.ontology, snapshot_of(questionnaire.ontology).ids
    common = {"person": respondent.pseudonym, "low": questionnaire.low, "high": questionnaire.high}
    rows = [
        common | {"concept": ids[answer.concept], "rating": answer.value, "time": answer.answered.isoformat()}
        for answer in answers
        if answer.answered
    ]
    if rejected := add_feedback(ontology, rows)["rejected"]:
        raise InputError(f"The answers could not be stored as ratings: {rejected[0]['error']}.")
    batch = ontology.batches.filter(version__isnull=False).latest("version")
    # A batch with neither name nor kind stays off the list of imports, which one for each person would flood.
    Batch.objects.filter(pk=batch.pk).update(kind="")
    respondent.batches.add(batch)
    respondent.person = Person.objects.get(ontology=ontology, ident=respondent.pseudonym)
    respondent.save(update_fields=["person"])


def _retract(respondents: QuerySet[Respondent]) -> None:
    """Undoing a batch goes through all the others, so theirs are first gathered into one."""
    links = Respondent.batches.through.objects.filter(respondent__in=respondents)
    batches = Batch.objects.filter(pk__in=links.values("batch"), version__isnull=False)
    respondents.update(person=None)
    if (batch := batches.first()) is None:
        return
    others = batches.exclude(pk=batch.pk)
    for model in Event, Person:
        model.objects.filter(batch__in=others).update(batch=batch)
    others.delete()
    withdraw(batch)
    delete_rows(batch)
    links.delete()


def _join_cohort(respondent: Respondent) -> None:
    """If the cohort was deleted, it comes back whole."""
    questionnaire = Questionnaire.objects.get(pk=respondent.questionnaire_id)
    cohort, joining = questionnaire.cohort, questionnaire.respondents.exclude(person=None)
    if cohort:
        joining = joining.filter(pk=respondent.pk)
    else:
        cohort = Cohort.objects.create(
            ontology_id=questionnaire.ontology_id, name=_cohort_name(questionnaire)
        )
        Questionnaire.objects.filter(pk=questionnaire.pk).update(cohort=cohort)
    cohort.members.add(*joining.values_list("person", flat=True))


def _cohort_name(questionnaire: Questionnaire) -> str:
    taken = set(questionnaire.ontology.cohorts.values_list("name", flat=True))
    base = f"{questionnaire.title.replace('=', '-')[:80].strip()} respondents"
    return next(name for n in count(1) if (name := base if n == 1 else f"{base} {n}") not in taken)
