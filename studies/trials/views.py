"""The researcher's pages. Their scripts make every change through the API."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from core.access import Ability
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from propagation.people.events import moment
from propagation.profiles.queries import CHOICE_TITLES
from propagation.profiles.roster import cohorts_of
from recommender.ranking import METHODS
from studies.models import Trial, TrialGroup
from studies.models.trials import HEAD_COUNT
from studies.trials.enrolling import running_trials
from studies.trials.managing import FEWEST_GROUPS, LARGEST_SEED, MOST_GROUPS
from studies.trials.results import figures_of

SETTINGS = ("Context", "Model", "Recommender", "Topics", "Drawing")


@require_safe
@ontology_page(Ability.SEE_PEOPLE)
def listing(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    trials = ontology.trials.defer("result").annotate(people=Count("groups__assignments")).order_by("-pk")
    rows = [{"trial": trial, **_period(trial)} for trial in trials.prefetch_related("groups")]
    return render(request, "trials/list.html", {"rows": rows})


@require_safe
@ontology_page(Ability.SEE_PEOPLE)
def new(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    shown = {
        "contexts": ontology.contexts.values_list("name", flat=True),
        "cohorts": cohorts_of(ontology),
        "models": CHOICE_TITLES["model"],
        "methods": METHODS,
        "running": running_trials(ontology),
        "fewest": FEWEST_GROUPS,
        "most": MOST_GROUPS,
        "largest_seed": LARGEST_SEED,
    }
    return render(request, "trials/new.html", shown)


@require_safe
@ontology_page(Ability.SEE_PEOPLE)
def watch(request: OntologyRequest, ontology: Ontology, pk: int) -> HttpResponse:
    trial = get_object_or_404(ontology.trials, pk=pk)
    figures, groups = (
        figures_of(trial),
        list(trial.groups.annotate(**HEAD_COUNT).order_by("pk")),
    )
    settings = [_settings(group, groups) for group in groups]
    varies = [len(set(column)) > 1 for column in zip(*settings, strict=True)]
    counts = figures.result["groups"] if figures.result else [{}] * len(groups)
    shown = {
        "trial": trial,
        **_period(trial),
        **figures._asdict(),
        "as_of": figures.result and datetime.fromisoformat(figures.result["as_of"]),
        "is_active": any(group.get("active") for group in counts),
        "setting_titles": SETTINGS,
        "groups": [
            {"group": group, "settings": list(zip(own, varies, strict=True)), "counts": counted}
            for group, own, counted in zip(groups, settings, counts, strict=True)
        ],
    }
    return render(request, "trials/trial.html", shown)


def _period(trial: Trial) -> dict[str, Any]:
    return {"started": moment(trial.started), "ended": trial.ended and moment(trial.ended)}


def _settings(group: TrialGroup, groups: Sequence[TrialGroup]) -> tuple[str, ...]:
    """In the order of `SETTINGS`. The model is given with the parameters that not all groups share."""
    own = [
        f"{name} = {'unset' if value is None else value}"
        for name, value in group.parameters.items()
        if name != "model" and any(other.parameters.get(name) != value for other in groups)
    ]
    return (
        group.context,
        ", ".join([CHOICE_TITLES["model"][group.parameters["model"]], *own]),
        METHODS[group.method].title,
        "Flat" if group.flat else "Hierarchical",
        "Allowed" if group.may_draw else "Closed",
    )
