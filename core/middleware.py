"""Rules that hold for every request."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from core import limits
from core.errors import InputError

MOST_DIGITS = 4000  # int() raises a little above this


class ProtectionMiddleware(MiddlewareMixin):
    """Refuses oversized requests unread, and keeps answers out of shared caches."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        is_upload = request.content_type == "multipart/form-data"
        limit = limits.UPLOAD_BYTES if is_upload else limits.REQUEST_BYTES
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and int(length) > limit:
            detail = f"This request is larger than the limit of {limit // limits.MEGABYTE} MB."
            return JsonResponse({"detail": detail}, status=413)
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return JsonResponse({"detail": "An address cannot hold a NUL character."}, status=400)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response


def _problem_with(text: str) -> str | None:
    if "\0" in text:
        return "cannot hold a NUL character"
    if len(text) > MOST_DIGITS and text.strip().isdecimal():
        return f"is a number of more than {MOST_DIGITS:,} digits"
    return None


class InputErrorMiddleware(MiddlewareMixin):
    """Shows an InputError that a page did not handle itself, and refuses what no page can use."""

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        has_own_parser = getattr(view, "csrf_exempt", False)  # other views' forms have been read by now
        for fields in [request.GET] if has_own_parser else [request.GET, request.POST]:
            for name, values in fields.lists():
                if problem := next(filter(None, map(_problem_with, [name, *values])), None):
                    return self.process_exception(request, InputError(f"“{name[:100]}” {problem}."))
        return None

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, InputError):
            return None
        is_call = request.headers.get("HX-Request") or request.path.startswith("/api/")
        if is_call or not request.accepts("text/html"):
            return JsonResponse({"detail": str(exception)}, status=400)
        return render(request, "400.html", {"exception": exception}, status=400)
