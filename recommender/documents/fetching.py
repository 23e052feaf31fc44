"""Fetching one document from a listed host.

http.client is used because it follows no redirect, and takes no proxy or credentials from the environment.
"""

import re
import socket
import time
from collections.abc import Collection
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from threading import Timer
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from core import limits
from core.errors import InputError
from core.limits import MEGABYTE

DEFAULT_PORTS = {"http": 80, "https": 443}
HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
HEADERS = {"User-Agent": "OBUM", "Accept": "application/pdf, text/html, text/plain, */*;q=0.5"}


class Target(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str

    @property
    def listed_as(self) -> str:
        return self.host if self.port == DEFAULT_PORTS[self.scheme] else f"{self.host}:{self.port}"


class Fetched(NamedTuple):
    url: str  # after redirects
    media_type: str
    data: bytes


def target_of(url: str) -> Target:
    """The one parse that is both checked and connected to."""
    problem = InputError(f"“{url[:100]}” is not a web address such as https://example.org/paper.pdf.")
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").rstrip(".").encode("idna").decode(), parts.port
        path = quote(f"{parts.path or '/'}{'?' * bool(parts.query)}{parts.query}", safe="%/:=&?~+!$,;'@()*[]")
    except ValueError:
        raise problem from None
    if parts.scheme not in DEFAULT_PORTS or not HOST.fullmatch(host) or len(url) > limits.URL_LENGTH:
        raise problem
    if "@" in parts.netloc:
        raise InputError("An address with a user name or password in it is not fetched.")
    return Target(parts.scheme, host, port or DEFAULT_PORTS[parts.scheme], path)


def checked_host(entry: str) -> str:
    """An entry of the list of allowed hosts, as `host` or `host:port`."""
    entry = entry.strip()
    with suppress(InputError):
        target = target_of(entry if "://" in entry else f"https://{entry}")
        if target.path == "/":
            return target.host if target.port in DEFAULT_PORTS.values() else target.listed_as
    raise InputError(f"“{entry[:100]}” is not a host. Write it as arxiv.org or papers.example.org:8080.")


def allowed_target(url: str, hosts: Collection[str]) -> Target:
    target = target_of(url)
    if not hosts:
        raise InputError("Fetching is off until an admin lists the allowed hosts. Add the file instead.")
    if target.listed_as not in hosts:
        raise InputError(
            f"{target.listed_as} is not among the hosts that an admin allows. Add the file instead."
        )
    return target


def fetch(url: str, hosts: Collection[str]) -> Fetched:
    deadline = time.monotonic() + limits.FETCH_SECONDS
    target = allowed_target(url, hosts)
    for _ in range(limits.REDIRECTS + 1):
        response, data = _get(target, deadline)
        if response.status == 200:
            return Fetched(url, response.headers.get_content_type(), data)
        location = response.getheader("Location")
        if response.status not in (301, 302, 303, 307, 308) or not location:
            raise InputError(
                f"{target.listed_as} answered with status {response.status}, not with a document."
            )
        try:
            url = urljoin(url, location)
            target = allowed_target(url, hosts)
        except ValueError as error:
            raise InputError(f"The address redirects elsewhere: {error}") from None
    raise InputError(f"The address redirects more than {limits.REDIRECTS} times.")


def _get(target: Target, deadline: float) -> tuple[HTTPResponse, bytes]:
    kind = HTTPSConnection if target.scheme == "https" else HTTPConnection
    too_slow = InputError(f"{target.listed_as} took more than {limits.FETCH_SECONDS} seconds.")
    try:
        with closing(kind(target.host, target.port, timeout=max(deadline - time.monotonic(), 0.01))) as link:
            link.connect()
            # A socket's timeout starts again with every byte, so a timer ends a trickling answer.
            timer = Timer(deadline - time.monotonic(), _hang_up, [link.sock])
            timer.start()
            try:
                link.request("GET", target.path, headers=HEADERS)
                with link.getresponse() as response:
                    data = _body(response) if response.status == 200 else b""
            finally:
                timer.cancel()
    except (OSError, HTTPException) as error:
        if time.monotonic() >= deadline:
            raise too_slow from None
        raise InputError(f"{target.listed_as} could not be read ({str(error)[:200]}).") from error
    if time.monotonic() >= deadline:
        raise too_slow
    return response, data


def _hang_up(link: socket.socket) -> None:
    with suppress(OSError):
        socket.socket.shutdown(link, socket.SHUT_RDWR)


def _body(response: HTTPResponse) -> bytes:
    most = limits.FETCH_BYTES
    if (response.length or 0) > most or len(data := response.read(most + 1)) > most:
        raise InputError(f"The document is larger than {most / MEGABYTE:g} MB.")
    if response.length:
        raise HTTPException("the answer broke off")
    return data
