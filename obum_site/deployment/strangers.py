"""Rate limits on every way in that needs no account, so that a new public page is never without one.

Wrong tokens and links are counted apart from right ones, which go on working: they are too long to
guess, and one broken script must not lock out all who share its address.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.contrib.auth.views import LoginView
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from rest_framework.views import APIView

from core.throttle import Throttle, address_of

PUBLIC_PAGES = Throttle("public pages", most=3000, seconds=60)
FAILED_SIGN_INS = Throttle("failed sign-ins", most=100, seconds=600)  # over all accounts
WRONG_TOKENS = Throttle("wrong tokens", most=100, seconds=600)
WRONG_LINKS = Throttle("wrong links", most=300, seconds=600)


class StrangersMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        """Public calls, unlike pages, set limits of their own."""
        if _is_signing_in(request) and (refusal := _refusal(request, FAILED_SIGN_INS.wait)):
            return refusal
        if _is_public(request) and not _is_view(request, APIView):
            return _refusal(request, PUBLIC_PAGES.hit)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        status = response.status_code
        if status == 200 and _is_signing_in(request):  # success redirects
            FAILED_SIGN_INS.hit(address_of(request))
        elif status == 401 and "Authorization" in request.headers:
            return _refusal(request, WRONG_TOKENS.hit) or response
        elif status in (403, 404) and _is_public(request):
            return _refusal(request, WRONG_LINKS.hit) or response
        return response


def _is_public(request: HttpRequest) -> bool:
    """The API's views are open to Django, but demand an account themselves."""
    match = request.resolver_match
    if match is None or match.namespace == "api" or match.url_name == "health":
        return False
    return not getattr(match.func, "login_required", True)


def _is_view(request: HttpRequest, kind: type) -> bool:
    match = request.resolver_match
    return match is not None and issubclass(getattr(match.func, "view_class", object), kind)


def _is_signing_in(request: HttpRequest) -> bool:
    return request.method == "POST" and _is_view(request, LoginView)


def _refusal(request: HttpRequest, seconds_to_wait: Callable[[str], int]) -> HttpResponse | None:
    wait = 0
    with suppress(DatabaseError):  # on a full disk, pages can still be read
        wait = seconds_to_wait(address_of(request))
    if not wait:
        return None
    advice = f"There have been too many tries from your network. Try again in {wait // 60 + 1} min."
    response: HttpResponse
    if _is_view(request, APIView):
        response = JsonResponse({"detail": advice}, status=429)
    else:
        context = {"title": "Too many tries", "advice": advice}
        response = render(request, "participants/closed.html", context, status=429)
    response["Retry-After"] = wait
    return response
