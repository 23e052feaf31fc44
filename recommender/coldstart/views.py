"""The cold-start pages. Their forms call the API."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from core.access import Ability
from core.errors import InputError
from ontology_admin.access import ontology_page
from ontology_admin.models import Ontology
from propagation.profiles.roster import roster_of
from recommender.coldstart.bootstrapping import bootstrap_of, bootstraps_of, without_feedback
from recommender.coldstart.describing import find_people
from recommender.coldstart.experiments import experiments_of, figures_of
from recommender.coldstart.knowledge import knowledge_of
from recommender.coldstart.sources import sources_of
from recommender.community.experiment import MEASURES, SERIES, Design, settled
from recommender.community.profiles import VARIANTS, Method
from recommender.community.rdf_source import ROLES

LISTED = 10


def _page(request: HttpRequest, ontology: Ontology, name: str, **values: Any) -> HttpResponse:
    shared = {
        "network": knowledge_of(ontology).network,
        "slug": ontology.slug,
        "view": name,
        "variants": VARIANTS,
    }
    return render(request, f"coldstart/{name}.html", shared | values)


@ontology_page(Ability.SEE_PEOPLE)
def person(request: HttpRequest, ontology: Ontology) -> HttpResponse:
    ident = request.GET.get("person") or next((each["person"] for each in find_people(ontology, "", 1)), "")
    is_known = ident in knowledge_of(ontology).network.index
    return _page(
        request,
        ontology,
        "person",
        ident=ident,
        is_known=is_known,
        is_stored=ident in roster_of(ontology).index,
        batch=bootstrap_of(ontology, ident) if is_known else None,
        method={name: request.GET.get(name) or usual for name, usual in vars(Method()).items()},
    )


@ontology_page(Ability.SEE_PEOPLE)
def everyone(request: HttpRequest, ontology: Ontology) -> HttpResponse:
    waiting, stored = without_feedback(ontology, strangers=True), roster_of(ontology).index
    strangers = sum(ident not in stored for ident in waiting)
    return _page(
        request,
        ontology,
        "everyone",
        silent=len(waiting) - strangers,
        strangers=strangers,
        stored=len(stored),
        batches=bootstraps_of(ontology).select_related("bootstrap")[:LISTED],
        method=Method(),
    )


@ontology_page(Ability.SEE_PEOPLE)
def sources(request: HttpRequest, ontology: Ontology) -> HttpResponse:
    authored = ontology.items.filter(batch__version__isnull=False).exclude(authors="").count()
    return _page(request, ontology, "sources", sources=sources_of(ontology), roles=ROLES, authored=authored)


@ontology_page(Ability.SEE_PEOPLE)
def experiment(request: HttpRequest, ontology: Ontology) -> HttpResponse:
    runs, asked = experiments_of(ontology), request.GET.get("run", "")
    run = get_object_or_404(runs, pk=asked) if asked.isdecimal() else runs.first()
    values: dict[str, Any] = {"runs": runs[:LISTED], "run": run, "measures": MEASURES, "method": Method()}
    try:
        values["design"] = Design(*settled(Design(), knowledge_of(ontology).network))
    except InputError as error:
        values["obstacle"] = str(error)
    if run:
        series = run.result["series"]
        values |= {
            "erased": figures_of(run)["people_erased"],
            "design": run.result["design"],
            "method": run.result["method"],
            "figures": {"series": series, "titles": SERIES, "measures": MEASURES},
            "first_day": [(title, [series[name][key] for key in MEASURES]) for name, title in SERIES.items()],
        }
    return _page(request, ontology, "experiment", **values)
