"""The researcher's page: the three methods side by side for one person."""

from typing import Any

from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core.access import Ability
from core.jobs.views import visible_jobs
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from propagation.models import Event, Tag
from propagation.profiles.groups import person_named
from recommender.models.recommending import Channel, Click, Showing, Subscription
from recommender.ranking import METHODS
from recommender.recommending.choosing import Adviser
from recommender.recommending.daily import latest_job, start_daily_run
from recommender.recommending.rankers import usable_run
from recommender.recommending.subscriptions import mail_is_configured
from recommender.recommending.treatments import default_treatment

SIMILAR_SHOWN = 8


@ontology_page(Ability.SEE_PEOPLE)
def recommendations(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    """Looking here logs no showing: the person has seen nothing."""
    ident, context = request.GET.get("person") or _someone(ontology), request.GET.get("context")
    job, subscriptions = latest_job(ontology), Subscription.objects.filter(person__ontology=ontology)
    page: dict[str, Any] = {
        "ident": ident,
        "context": context,
        "contexts": ontology.contexts.values_list("name", flat=True),
        "has_items": Tag.objects.published(ontology.pk).exists(),
        "run": usable_run(ontology),
        "job": job,
        "follows_job": job and visible_jobs(request.user).filter(pk=job.pk).exists(),
        "mail_works": mail_is_configured(),
        "subscribers": subscriptions.exclude(address="").count(),
        "undelivered": subscriptions.exclude(error="").count(),
        "channels": _channels(ontology),
    }
    try:
        if ident and page["has_items"]:
            treatment = default_treatment(ontology, context) if context else None
            page |= _comparison(Adviser(ontology, person_named(ontology, ident), treatment))
    except Http404 as error:
        return render(request, "recommending/recommendations.html", page | {"problem": error}, status=404)
    return render(request, "recommending/recommendations.html", page)


@require_POST
@ontology_page(Ability.SEE_PEOPLE)
def run_now(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    start_daily_run(ontology)
    answer = redirect("recommending:recommendations", ontology.slug)
    answer["Location"] += f"?{request.GET.urlencode()}" if request.GET else ""
    return answer


def _someone(ontology: Ontology) -> str:
    """Whoever last did something with an item, so that the page never opens empty."""
    for batch in ontology.batches.filter(version__isnull=False, kind="feedback").order_by("-version")[:20]:
        latest = Event.objects.filter(batch=batch, item__isnull=False).order_by("-pk")
        if ident := latest.values_list("person__ident", flat=True).first():
            return str(ident)
    return ""


def _comparison(adviser: Adviser) -> dict[str, Any]:
    lists = {name: adviser.recommend(name) for name in METHODS}
    keys = {name: {chosen.item.pk for chosen in listed} for name, listed in lists.items()}

    def also_in(name: str, pk: int) -> list[str]:
        return [METHODS[other].title for other in METHODS if other != name and pk in keys[other]]

    return {
        "treatment": adviser.treatment,
        "topics": adviser.top_topics(),
        "seen": len(adviser.taste.seen),
        "similar": adviser.similar_people(SIMILAR_SHOWN),
        "columns": [
            (name, METHODS[name], [(chosen, also_in(name, chosen.item.pk)) for chosen in listed])
            for name, listed in lists.items()
        ],
    }


def _channels(ontology: Ontology) -> list[tuple[str, int, int]]:
    shown, opened = (
        dict(model.objects.filter(person__ontology=ontology).values_list("channel").annotate(Count("pk")))
        for model in (Showing, Click)
    )
    return [(each.label, shown.get(each.value, 0), opened.get(each.value, 0)) for each in Channel]
