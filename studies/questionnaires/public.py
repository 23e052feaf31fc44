"""The pages that need no account. They set and read no cookie, and tell nothing but the questionnaire."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import Throttled
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.api import validated
from core.errors import ConflictError
from core.throttle import Throttle, address_of
from studies.models import Questionnaire
from studies.questionnaires import answering, limits
from studies.questionnaires.ratings import erase

UNKNOWN = "There is no questionnaire at this address. Check that you have the whole link."
BUSY = "Too many requests have come from your network. Please try again in a moment."
HEADERS = {"Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex", "Cache-Control": "no-store"}


def unlisted(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Opens a view to all, and keeps its address and answer from other sites, search engines and caches."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response = view(request, **arguments)
        for name, value in HEADERS.items():
            response[name] = value
        return response

    return login_not_required(guarded)


@require_safe
def page(request: HttpRequest, token: str) -> HttpResponse:
    wait = limits.REQUESTS.hit(address_of(request))
    questionnaire = None if wait else _find(token)
    context = {"title": questionnaire.title} if questionnaire else {"problem": BUSY if wait else UNKNOWN}
    return HttpResponse(
        render_to_string("questionnaires/participant.html", context),
        status=429 if wait else 200 if questionnaire else 404,
        headers={"Retry-After": str(wait)} if wait else None,
    )


class SecretSerializer(serializers.Serializer[None]):
    secret = serializers.RegexField("^[0-9a-f]{32}$")


class ConsentSerializer(serializers.Serializer[None]):
    consent_digest = serializers.CharField()


class AnswerSerializer(serializers.Serializer[None]):
    question = serializers.IntegerField(min_value=0, max_value=1_000_000)
    value = serializers.IntegerField(allow_null=True)


class SecretCall(APIView):
    """The page's own calls. The secret in the body is the only credential, so CSRF gains nothing."""

    authentication_classes = ()
    permission_classes = ()
    parser_classes = (JSONParser,)
    http_method_names = ["post"]

    def caller(self, request: Request, token: str) -> tuple[Questionnaire, str]:
        """The questionnaire, and the secret that the browser sent."""
        _throttle(limits.REQUESTS, address_of(request))
        if (questionnaire := _find(token)) is None:
            raise Http404(UNKNOWN)
        return questionnaire, validated(SecretSerializer, request.data)["secret"]


@extend_schema(exclude=True)
class Step(SecretCall):
    def post(self, request: Request, token: str, step: str) -> Response:
        questionnaire, secret = self.caller(request, token)
        respondent = answering.find_respondent(questionnaire, secret)
        if step == "consent" and not respondent:
            _throttle(limits.CONSENTS, f"{questionnaire.pk} {address_of(request)}")
            respondent = answering.give_consent(
                questionnaire, secret, **validated(ConsentSerializer, request.data)
            )
        elif step == "answer":
            if not respondent:
                raise ConflictError(answering.WITHDRAWN)
            if respondent.finished or respondent.person_id:
                _throttle(limits.CORRECTIONS, secret)
            answering.give_answer(respondent, **validated(AnswerSerializer, request.data))
        elif step == "withdraw" and respondent:
            erase(
                questionnaire.ontology, questionnaire.respondents.filter(pk=respondent.pk), by_themselves=True
            )
            respondent = None
        return Response(answering.view_of(questionnaire, respondent))


def _find(token: str) -> Questionnaire | None:
    return (
        Questionnaire.objects.select_related("ontology").filter(token=token, ontology__revision__gt=0).first()
    )


def _throttle(throttle: Throttle, caller: str) -> None:
    if wait := throttle.hit(caller):
        raise Throttled(wait, "There have been too many requests.")
