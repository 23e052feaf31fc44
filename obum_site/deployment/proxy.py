"""Believing what the proxies in front say about a request, and nothing that its sender says."""

from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin

from core.errors import InputError


class ProxyMiddleware(MiddlewareMixin):
    """Each proxy appends its caller to the header, so only the last PROXIES entries are genuine."""

    def process_request(self, request: HttpRequest) -> None:
        callers = request.headers.get(settings.PROXY_HEADER, "").split(",")
        if 0 < settings.PROXIES <= len(callers) and (address := _address(callers[-settings.PROXIES])):
            request.META["REMOTE_ADDR"] = address


def _address(entry: str) -> str | None:
    """Some proxies add the port, as in 192.0.2.1:4711 or [2001:db8::1]:4711."""
    for text in (entry, entry.rpartition(":")[0]):
        try:
            return str(ip_address(text.strip(" []")))
        except ValueError:
            continue
    return None


def require_proxy_for_https() -> None:
    """Without one no request would count as secure, and each would be redirected for ever."""
    if settings.SECURE_SSL_REDIRECT and not settings.PROXIES:
        raise InputError(
            "OBUM_URL starts with https, but OBUM itself speaks plain HTTP. Put a proxy that ends TLS "
            "in front of it, and set OBUM_PROXIES to the number of proxies (usually 1)."
        )
