"""The researcher's pages."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from core import limits
from core.access import Ability
from core.errors import InputError
from core.links import public_url
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from studies.models import Questionnaire
from studies.questionnaires import managing, results
from studies.questionnaires.concepts import surviving
from studies.questionnaires.ratings import erase

RESPONDENTS_SHOWN = 12
SUGGESTED_CONSENT = (
    "I take part of my own free will, and I can stop at any time. My answers will be used for research, "
    "under a random code and without my name. I can withdraw them from this page."
)
LOCAL_HOSTS = ("localhost", "127.", "[::1]")

for_researchers = ontology_page(Ability.SEE_PEOPLE)


@for_researchers
def listing(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    context = {"questionnaires": results.with_counts(ontology.questionnaires.all())}
    return render(request, "questionnaires/list.html", context)


@for_researchers
def edit(
    request: OntologyRequest, ontology: Ontology, pk: int | None = None, copy: bool = False
) -> HttpResponse:
    """The form for a new questionnaire, a saved one, or a copy of one. It saves through the API."""
    draft = (
        get_object_or_404(ontology.questionnaires, pk=pk) if pk else Questionnaire(consent=SUGGESTED_CONSENT)
    )
    if copy:
        draft.pk, draft.title = None, f"{draft.title[:190]} (copy)"
    snapshot = snapshot_of(ontology)
    context = {
        "draft": draft,
        "concepts": [snapshot.describe_with_parent(key) for key in surviving(snapshot, draft.concepts)],
        "has_respondents": draft.pk and draft.respondents.exists(),
        "limits": limits,
    }
    return render(request, "questionnaires/edit.html", context)


@for_researchers
def watch(request: OntologyRequest, ontology: Ontology, pk: int) -> HttpResponse:
    """The results. The page asks again with the stamp that it has `seen`, and gets news or nothing."""
    questionnaire = get_object_or_404(ontology.questionnaires, pk=pk)
    stamp = results.stamp(questionnaire)
    if request.GET.get("seen") == stamp:
        return HttpResponse(status=204)
    summary = results.summarise(questionnaire)
    by_mean = request.GET.get("sort") == "mean"
    if by_mean:
        summary["concepts"].sort(key=lambda row: (row["mean"] is None, -(row["mean"] or 0)))
    available = sum(not row["note"] for row in summary["concepts"])
    context = {
        "questionnaire": questionnaire,
        "stamp": stamp,
        "summary": summary,
        "by_mean": by_mean,
        "rows": [row | {"bars": _bars(row, summary["points"])} for row in summary["concepts"]],
        "available": available,
        "length": questionnaire.length(available),
        "respondents": results.respondents_of(questionnaire)[:RESPONDENTS_SHOWN],
        "link": (link := public_url(request, questionnaire.public_path)),
        "is_local": urlsplit(link).netloc.startswith(LOCAL_HOSTS),
    }
    return render(request, f"questionnaires/{'live' if 'seen' in request.GET else 'results'}.html", context)


@require_POST
@for_researchers
def act(request: OntologyRequest, ontology: Ontology, pk: int, action: str) -> HttpResponseBase:
    questionnaire = get_object_or_404(ontology.questionnaires, pk=pk)
    try:
        if action == "evaluate":
            return redirect(managing.evaluate(questionnaire, request.user))
        if action == "delete":
            managing.delete_questionnaire(questionnaire, request.user)
            messages.success(request, f"Deleted “{questionnaire}”.")
            return redirect("questionnaires:list", ontology.slug)
        if action == "erase":
            erase(
                ontology,
                questionnaire.respondents.filter(pseudonym=request.POST.get("person", "")),
                request.user,
            )
        else:
            managing.save_questionnaire(questionnaire, {"is_open": action == "reopen"})
    except InputError as error:
        messages.error(request, str(error))
    return redirect(questionnaire)


def _bars(row: dict[str, Any], points: list[int]) -> list[dict[str, int]]:
    tallest = max(*row["counts"], 1)
    return [
        {"point": point, "count": number, "height": round(100 * number / tallest)}
        for point, number in zip(points, row["counts"], strict=True)
    ]
