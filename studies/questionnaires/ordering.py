"""Which concept a respondent is asked about next."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from propagation.engine import EventLog
from propagation.engine.calibrated import CalibratedModel, observe
from propagation.profiles.setup import Setup, context_named
from studies.models import Answer, Questionnaire


def choose(questionnaire: Questionnaire, answers: Sequence[Answer], candidates: list[int]) -> int:
    if questionnaire.order == Questionnaire.Order.ADAPTIVE:
        return _most_informative(questionnaire, answers, candidates)
    return candidates[0] if questionnaire.order == Questionnaire.Order.FIXED else secrets.choice(candidates)


def _most_informative(questionnaire: Questionnaire, answers: Sequence[Answer], candidates: list[int]) -> int:
    ontology, scale = questionnaire.ontology, {"low": questionnaire.low, "high": questionnaire.high}
    saved = Setup.saved(ontology, context_named(ontology))
    model = replace(saved, parameters=replace(saved.parameters, model="calibrated")).model
    assert isinstance(model, CalibratedModel)
    rated = [{"concept": a.concept, "rating": a.value, **scale} for a in answers if a.value is not None]
    return model.most_informative(observe(EventLog.from_rows(rated, people=1), model.scope), 0, candidates)
