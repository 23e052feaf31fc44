"""Addresses that are passed on to other people."""

from django.conf import settings
from django.http import HttpRequest


def public_url(request: HttpRequest, path: str) -> str:
    """Under the site's own address if it has one, as the caller may have come by a private one."""
    return settings.SITE_URL + path if settings.SITE_URL else request.build_absolute_uri(path)
