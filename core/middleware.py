"""Rules that hold for every request."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from core import limits
from core.errors import InputError

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class ProtectionMiddleware(MiddlewareMixin):
    """Refuses oversized requests unread, and keeps answers out of shared caches and foreign scripts out."""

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
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response


class InputErrorMiddleware(MiddlewareMixin):
    """Shows an InputError that a page did not handle itself."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, InputError):
            return None
        if request.headers.get("HX-Request") or not request.accepts("text/html"):
            return JsonResponse({"detail": str(exception)}, status=400)
        return render(request, "400.html", {"exception": exception}, status=400)
