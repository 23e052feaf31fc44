"""The query parameters that choose a setup and a subject, shared by every call that computes interest."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import QueryDict
from drf_spectacular.utils import OpenApiParameter

from core.access import Ability, Account, require
from core.errors import InputError
from ontology_admin.models import Ontology
from propagation.engine import CHOICES, Parameters
from propagation.models import Person
from propagation.profiles.groups import Pretended, Subject, person_named
from propagation.profiles.roster import SMALLEST_ANONYMOUS_COHORT, cohort_named
from propagation.profiles.setup import Setup, context_named
from propagation.reading.interpretation import Interpretation, fold_action
from propagation.reading.times import TimeParser

LARGEST_WEIGHT = 1e6
MOST_PRETENDED = 200

# One plain sentence for each parameter, shown wherever it is set.
PARAMETER_HELP = {
    "model": "How feedback becomes interest.",
    "k": "How quickly interest fades with distance.",
    "c": "How much shorter links get at each level down.",
    "max_p": "The distance at which interest stops.",
    "sigma": "The share of a concept's own feedback, against what reaches it.",
    "direction": "Who receives from a concept with feedback.",
    "combine": "How the interest from several sources is put together.",
    "sensing": "How summed feedback is squeezed between −1 and 1.",
    "ratings": "Whether a rating below the person's usual one counts against a concept.",
    "inference": "The share of interest that a parent takes from its child.",
}

# What pages call the choices, where the name alone says too little.
CHOICE_TITLES = {
    "model": {"anisotropic": "Anisotropic", "decay": "Time decay", "calibrated": "Calibrated on the crowd"},
    "direction": {
        "all": "All directions",
        "vertical": "Ancestors and descendants",
        "up": "Ancestors only",
        "down": "Descendants only",
        "none": "No propagation",
    },
    "combine": {"mean": "Mean of all sources", "reach": "Mean of those in reach", "sum": "Sum"},
    "ratings": {"centred": "Against the usual rating", "positive": "All count as positive"},
}

SETUP_PARAMETERS = [
    OpenApiParameter("context", description="A context's name. The default is `default`."),
    OpenApiParameter("at", description="Leave out later events. The default is the newest event's time."),
    *[
        OpenApiParameter(name, str if name in CHOICES else float, enum=CHOICES.get(name), description=text)
        for name, text in PARAMETER_HELP.items()
    ],
    OpenApiParameter("weight", many=True, description="ACTION=WEIGHT, in place of the context's weight."),
]
SUBJECT_PARAMETERS = [
    OpenApiParameter("person", description="A person's id."),
    OpenApiParameter("cohort", description="`everyone`, ATTRIBUTE=VALUE or a saved selection: their mean."),
    OpenApiParameter("try", many=True, description="ACTION=CONCEPT: pretend this action. Nothing is stored."),
]


def parameter_choices() -> dict[str, list[tuple[str, str]]]:
    """Each choice's values with their titles."""
    return {
        name: [(value, CHOICE_TITLES.get(name, {}).get(value, value.capitalize())) for value in values]
        for name, values in CHOICES.items()
    }


def saved_setup(ontology: Ontology, query: Mapping[str, Any]) -> Setup:
    """The context as it is stored, as of the time asked for."""
    return Setup.saved(ontology, context_named(ontology, query.get("context")), _time(query.get("at")))


def what_if(saved: Setup, query: QueryDict) -> Setup:
    """`saved` with the query's parameters and weights. It is `saved` itself if they change nothing."""
    pairs = (text.rpartition("=") for text in query.getlist("weight"))
    weights = {**saved.weights, **checked_weights({action: weight for action, _, weight in pairs})}
    parameters = Parameters.from_mapping(query, saved.parameters)
    if (parameters, weights) == (saved.parameters, saved.weights):
        return saved
    return replace(saved, parameters=parameters, weights=weights)


def checked_weights(weights: Mapping[str, Any]) -> dict[str, float]:
    checked = {}
    for action, given in weights.items():
        try:
            weight = float(given)
        except TypeError, ValueError, OverflowError:
            weight = math.nan
        if not action.strip():
            raise InputError(f"Give a weight as ACTION=WEIGHT, not as “{given}”.")
        if not abs(weight) <= LARGEST_WEIGHT:
            raise InputError(
                f"The weight of “{action}” must be within ±{LARGEST_WEIGHT:,.0f}, not “{given}”."
            )
        checked[fold_action(action)] = weight
    return checked


def subject_of(
    ontology: Ontology, query: Mapping[str, Any], user: Account, abilities: frozenset[Ability]
) -> Subject:
    """The person or cohort asked for, if this account may see them. Anyone may see themselves."""
    ident, cohort_name = query.get("person"), query.get("cohort")
    if ident and cohort_name:
        raise InputError("Name a person or a cohort, not both.")
    if ident and Ability.SEE_PEOPLE in abilities:
        return person_named(ontology, ident)
    if ident:
        own = Person.objects.published(ontology.pk).filter(ident=ident, account_id=user.pk or 0).first()
        if own is None:
            require(abilities, Ability.SEE_PEOPLE)
        return own
    require(abilities, Ability.VIEW)
    if not cohort_name:
        return None
    cohort = cohort_named(ontology, cohort_name)
    if 0 < len(cohort.people) < SMALLEST_ANONYMOUS_COHORT and Ability.SEE_PEOPLE not in abilities:
        raise PermissionDenied(f"Your role shows only cohorts of {SMALLEST_ANONYMOUS_COHORT} people or more.")
    return cohort


def pretended_in(setup: Setup, query: QueryDict) -> list[Pretended]:
    if len(query.getlist("try")) > MOST_PRETENDED:
        raise InputError(f"At most {MOST_PRETENDED} actions can be tried out at once.")
    pretended = []
    for action, _, concept in (text.partition("=") for text in query.getlist("try")):
        if fold_action(action) not in setup.weights:
            raise InputError(f"“{action}” is no action with a weight. Try feedback out as ACTION=CONCEPT.")
        pretended.append(Pretended(setup.concept_named(concept), fold_action(action)))
    return pretended


def _time(text: str | None) -> float | None:
    if not text:
        return None
    try:
        return TimeParser(Interpretation(zone=settings.TIME_ZONE))(text.strip())
    except InputError as error:
        raise InputError(f"at: “{text}” {error}.") from None
