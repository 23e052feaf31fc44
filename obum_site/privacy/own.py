"""What participants and respondents do for themselves."""

from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import Throttled
from rest_framework.request import Request

from core.errors import ConflictError
from core.throttle import Throttle
from recommender.participants import visits
from recommender.participants.views import closed, private
from recommender.recommending import treatment_of
from studies.questionnaires.answering import WITHDRAWN, find_respondent
from studies.questionnaires.public import SecretCall

from .accounts import loses_account
from .downloading import archive_of, as_download
from .erasing import erase_person

DOWNLOADS = Throttle("own data", most=10, seconds=3600)
TOO_OFTEN = f"Your data can be downloaded {DOWNLOADS.most} times an hour. Please try again later."
CONFIRMATION = "erase"


@login_not_required
@require_GET
def own_data(request: HttpRequest, me: int) -> HttpResponse:
    try:
        person = visits.visitor(request, me)
    except PermissionDenied as refusal:
        return private(request, refusal)
    if DOWNLOADS.hit(f"person {person.pk}"):
        return closed(request, "Too many downloads", TOO_OFTEN, 429)
    return as_download(archive_of(person.ontology, person.ident, None, by_themselves=True), "my-data")


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def own_erasure(request: HttpRequest, me: int) -> HttpResponse:
    try:
        person = visits.visitor(request, me)
    except PermissionDenied as refusal:
        return private(request, refusal)
    # Whoever holds the link may erase the person, but only the account itself closes the account.
    is_account = visits.is_own_account(request, person)
    closes_account = is_account and loses_account(person, request.user)
    if request.method == "POST" and request.POST.get("typed", "").strip().casefold() == CONFIRMATION:
        erase_person(person.ontology, person.ident, request.user, by_themselves=True)
        if closes_account:
            logout(request)
        return closed(
            request, "Your data is erased", "Its last copies are being cleared now. You can close this page."
        )
    shown = {
        "here": "settings",
        "person": person,
        "may_draw": treatment_of(person.ontology, person).may_draw,
        "closes_account": closes_account,
        "mistyped": request.method == "POST",
    }
    return render(request, "privacy/own_erasure.html", shown, status=400 if shown["mistyped"] else 200)


@extend_schema(exclude=True)
class RespondentsData(SecretCall):
    def post(self, request: Request, token: str) -> HttpResponse:
        questionnaire, secret = self.caller(request, token)
        if (respondent := find_respondent(questionnaire, secret)) is None:
            raise ConflictError(WITHDRAWN)
        if DOWNLOADS.hit(f"respondent {respondent.pk}"):
            raise Throttled(detail=TOO_OFTEN)
        archive = archive_of(questionnaire.ontology, respondent.pseudonym, None, by_themselves=True)
        return as_download(archive, "my-data")
