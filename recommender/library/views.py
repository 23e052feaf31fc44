"""The Library page and an item's page."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.vary import vary_on_headers

from core.access import Ability
from core.errors import InputError
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from propagation.models import Item
from recommender.library.api import search_as_asked
from recommender.library.fetching import allowed_hosts
from recommender.library.searching import RERANKED, search_items
from recommender.library.shelf import shelf_of
from recommender.library.topics import narrower_topics, topic_key, topic_trail, topics_of
from recommender.recommending.public import web_address

PAGE_SIZE = 20
NEIGHBOURS = 5
TEXT_SHOWN = 3000


@vary_on_headers("HX-Request")
@ontology_page(Ability.VIEW)
def library(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    context = _results(request, ontology)
    if request.headers.get("HX-Target") == "results":
        return render(request, "library/results.html", context)
    shelf = shelf_of(ontology)
    context |= {"size": len(shelf.items), "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES}
    if Ability.IMPORT in request.abilities:
        context |= {"hosts": allowed_hosts(ontology), **_jobs(request, ontology)}
    return render(request, "library/library.html", context)


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _results(request: OntologyRequest, ontology: Ontology) -> dict[str, Any]:
    page = _number(request.GET.get("page", "")) or 1
    asked: dict[str, Any] = {name: request.GET.get(name, "").strip() for name in ("q", "topic", "person")}
    asked |= {"untagged": "untagged" in request.GET, "limit": PAGE_SIZE, "offset": (page - 1) * PAGE_SIZE}
    context: dict[str, Any] = {"asked": asked}
    try:
        found, key = search_as_asked(ontology, request.abilities, asked), topic_key(ontology, asked["topic"])
    except InputError as error:
        return context | {"problem": str(error)}
    return context | {
        "found": found,
        "trail": topic_trail(ontology, key),
        "narrower": narrower_topics(ontology, shelf_of(ontology), key, found.keys),
        "without_topic": shelf_of(ontology).untagged(found.keys).size,
        "page": page,
        "pages": -(-found.total // PAGE_SIZE),
        "reranked": RERANKED,
    }


def _jobs(request: OntologyRequest, ontology: Ontology) -> dict[str, Any]:
    """The jobs at work, and the one whose report is asked for."""
    jobs = ontology.jobs.filter(kind__startswith="recommender.library.")
    reported = jobs.filter(pk=_number(request.GET.get("job", "")), finished__isnull=False).first()
    context: dict[str, Any] = {"working": jobs.filter(finished=None).order_by("pk"), "reported": reported}
    if reported and "import" in (reported.result or {}):
        context["batch"] = ontology.batches.filter(pk=reported.result["import"]).first()
    return context


@ontology_page(Ability.VIEW)
def item(request: OntologyRequest, ontology: Ontology, item_pk: int) -> HttpResponse:
    item = get_object_or_404(Item.objects.published(ontology.pk).select_related("batch"), pk=item_pk)
    topics = topics_of(ontology, [item.pk])[item.pk]
    text = item.text.removeprefix(f"{item.title}\n").lstrip()
    context = {
        "item": item,
        "address": web_address(item),
        "text": text if "whole" in request.GET else text[:TEXT_SHOWN],
        "is_cut": len(text) > TEXT_SHOWN and "whole" not in request.GET,
        "topics": [(topic, topic_trail(ontology, topic.key)[:-1]) for topic in topics],
    }
    if topics:
        near = search_items(ontology, "", topic=topics[0].key, limit=NEIGHBOURS + 1).hits
        context["neighbours"] = [hit.item for hit in near if hit.item != item][:NEIGHBOURS]
    return render(request, "library/item.html", context)
