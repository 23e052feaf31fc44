"""What a participant does: consent, answer, look back, withdraw. Every step is safe to repeat."""

import secrets
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from core import limits
from core.errors import ConflictError, InputError
from core.tokens import digest_of
from ontology_admin.snapshot import snapshot_of
from studies.models import Answer, Questionnaire, Respondent
from studies.questionnaires.concepts import shown_labels, surviving
from studies.questionnaires.ordering import choose
from studies.questionnaires.ratings import store_ratings

CLOSED = "This questionnaire is closed."
WITHDRAWN = "These answers have been withdrawn."


def find_respondent(questionnaire: Questionnaire, secret: str) -> Respondent | None:
    return questionnaire.respondents.filter(secret_digest=digest_of(secret)).first()


@transaction.atomic
def give_consent(questionnaire: Questionnaire, secret: str, consent_digest: str) -> Respondent:
    """The browser makes the secret, so a repeated request finds the respondent that the first one made."""
    questionnaire.refresh_from_db(from_queryset=Questionnaire.objects.select_for_update())
    if respondent := find_respondent(questionnaire, secret):
        return respondent
    if not questionnaire.is_open:
        raise ConflictError(CLOSED)
    if consent_digest != questionnaire.consent_digest:
        raise ConflictError("The consent text has just been changed. Please read it again.")
    if questionnaire.respondents.count() >= limits.RESPONDENTS:
        raise InputError(f"This questionnaire has reached its limit of {limits.RESPONDENTS:,} participants.")
    return questionnaire.respondents.create(
        secret_digest=digest_of(secret),
        pseudonym=f"q{questionnaire.pk}-{secrets.token_hex(6)}",
        consent=questionnaire.consent,
    )


@transaction.atomic
def give_answer(respondent: Respondent, question: int, value: int | None) -> None:
    """Set or change the answer to the question at this position. None is "don't know"."""
    questionnaire = respondent.questionnaire
    if not questionnaire.is_open:
        raise ConflictError(f"{CLOSED} Your last answer was not saved.")
    if value is not None and value not in questionnaire.points:
        raise InputError(f"An answer lies from {questionnaire.low} to {questionnaire.high}.")
    respondent = _locked(respondent)
    answer = respondent.answers.filter(position=question).first()
    if answer is None:
        raise ConflictError("That question is no longer asked.")
    if answer.answered and answer.value == value:
        return
    answer.value, answer.answered = value, timezone.now()
    answer.save(update_fields=["value", "answered"])
    if respondent.finished or respondent.person_id:
        store_ratings(respondent)


def view_of(questionnaire: Questionnaire, respondent: Respondent | None) -> dict[str, Any]:
    """All that a participant's page is told. It puts the next question, if one is due."""
    available = len(surviving(snapshot_of(questionnaire.ontology), questionnaire.concepts))
    is_open = questionnaire.is_open and available > 0
    view: dict[str, Any] = {"title": questionnaire.title, "open": is_open, "respondent": None}
    if is_open:
        texts = (*Questionnaire.MEANING, "intro", "consent", "consent_digest")
        view |= {name: getattr(questionnaire, name) for name in texts}
        view["length"] = questionnaire.length(available)
    if respondent:
        if is_open and not respondent.finished:
            _advance(respondent)
        answers = list(respondent.answers.all())
        view["length"] = len(answers) + (0 if respondent.finished else _still_due(questionnaire, answers))
        view["respondent"] = {
            "finished": respondent.finished is not None,
            "consent": respondent.consent,
            "consented": respondent.consented,
            "questions": [
                {"question": a.position, "label": a.label, "value": a.value, "answered": bool(a.answered)}
                for a in answers
            ],
        }
    return view


def _advance(respondent: Respondent) -> None:
    """Leave one question waiting, or finish. Choosing may be slow, so it happens outside the lock."""
    questionnaire = respondent.questionnaire
    snapshot = snapshot_of(questionnaire.ontology)
    concepts = surviving(snapshot, questionnaire.concepts)
    asked = list(respondent.answers.all())
    answered = [answer for answer in asked if answer.answered]
    candidates = _candidates(questionnaire, answered)
    if any(not answer.answered and answer.concept in candidates for answer in asked):
        return
    concept = choose(questionnaire, answered, candidates) if _still_due(questionnaire, answered) else None
    # A position is never used again for another concept, so a late answer cannot land on the wrong one.
    position = asked[-1].position + 1 if asked else 0
    with transaction.atomic():
        current = _locked(respondent)
        respondent.finished = current.finished
        if current.finished or current.answers.filter(position__gte=position).exists():
            return  # a request that ran alongside has done it
        current.answers.filter(answered=None).delete()
        if concept is not None:
            label = shown_labels(snapshot, concepts)[concept]
            current.answers.create(position=position, concept=concept, label=label)
        else:
            respondent.finished = current.finished = timezone.now()
            current.save(update_fields=["finished"])
            store_ratings(current)


def _candidates(questionnaire: Questionnaire, asked: Sequence[Answer]) -> list[int]:
    snapshot = snapshot_of(questionnaire.ontology)
    covered = set(surviving(snapshot, [answer.concept for answer in asked]))
    return [key for key in surviving(snapshot, questionnaire.concepts) if key not in covered]


def _still_due(questionnaire: Questionnaire, asked: Sequence[Answer]) -> int:
    return max(0, questionnaire.length(len(asked) + len(_candidates(questionnaire, asked))) - len(asked))


def _locked(respondent: Respondent) -> Respondent:
    current = respondent.questionnaire.respondents.select_for_update().filter(pk=respondent.pk).first()
    if current is None:
        raise ConflictError(WITHDRAWN)
    return current
