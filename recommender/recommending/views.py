"""The researcher's page: the three methods side by side for one person."""

from typing import Any

from django.db.models import Exists, OuterRef
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core.access import Ability
from core.jobs.views import visible_jobs
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from propagation.models import Person, Tag
from propagation.profiles.groups import person_named
from propagation.profiles.ledger import ledger_of
from recommender.models.recommending import Channel, DailyRun, Subscription
from recommender.ranking import METHODS
from recommender.recommending.choosing import Adviser
from recommender.recommending.counting import count_encounters
from recommender.recommending.daily import latest_job, start_daily_run
from recommender.recommending.rankers import usable_run
from recommender.recommending.subscriptions import mail_is_configured
from recommender.recommending.treatments import default_treatment, treatment_of

SIMILAR_SHOWN = 8
ROWS_PER_LOOK = 100_000


@ontology_page(Ability.SEE_PEOPLE)
def recommendations(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    """Looking here logs no showing: the person has seen nothing."""
    ident, context = request.GET.get("person") or _someone(ontology), request.GET.get("context")
    job, run = latest_job(ontology), usable_run(ontology)
    # Given a join instead, SQLite goes through every person.
    subscriptions = Subscription.objects.filter(Exists(ontology.people.filter(pk=OuterRef("person"))))
    page: dict[str, Any] = {
        "ident": ident,
        "context": context,
        "contexts": ontology.contexts.values_list("name", flat=True),
        "has_items": Tag.objects.published(ontology.pk).exists(),
        "run": run,
        "job": job,
        "follows_job": job and visible_jobs(request.user).filter(pk=job.pk).exists(),
        "mail_works": mail_is_configured(),
        "subscribers": subscriptions.exclude(address="").count(),
        "undelivered": subscriptions.exclude(error="").count(),
        "channels": _channels(ontology, run),
    }
    try:
        if ident and page["has_items"]:
            person = person_named(ontology, ident)
            treatment = (
                default_treatment(ontology, context)
                if context
                else treatment_of(ontology, person, looking=True)
            )
            page |= _comparison(Adviser(ontology, person, treatment))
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
    ledger = ledger_of(ontology)
    for columns in (
        block.columns for block in (ledger.recent, ledger.settled) if "item" in block.columns.arrays
    ):
        for end in range(columns.size, 0, -ROWS_PER_LOOK):
            rows = slice(max(end - ROWS_PER_LOOK, 0), end)
            if len(people := columns.column("person")[rows][columns.column("item")[rows] >= 0]):
                return Person.objects.filter(pk=int(people[-1])).values_list("ident", flat=True).first() or ""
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


def _channels(ontology: Ontology, run: DailyRun | None) -> list[tuple[str, int, int]]:
    counted = count_encounters(ontology, run.summary.get("encounters") if run else None)
    shown, opened = counted["shown"]["channels"], counted["opened"]["channels"]
    return [(each.label, shown.get(each.value, 0), opened.get(each.value, 0)) for each in Channel]
