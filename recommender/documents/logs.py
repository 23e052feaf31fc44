"""Access logs: Squid's native format, and the common and combined formats of Apache, nginx and Squid."""

import io
import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from core.errors import InputError
from core.files import decode
from recommender.documents.archives import read_each
from recommender.documents.document import NOT_TEXT, Unreadable

SQUID = re.compile(
    r"(?P<time>\d{9,10}(?:\.\d+)?)\s+-?\d+\s+\S+\s+\w+/(?P<status>\d{3})\s+\d+\s+(?P<method>\S+)\s+(?P<url>\S+)"
    r"\s+(?P<user>\S+)"
)
COMMON = re.compile(
    r"(?:(?P<host>[\w.-]+):\d+\s+)?\S+\s+\S+\s+(?P<user>[^\[\s][^\[]{0,200}?)\s+"
    r"\[(?P<day>\d\d?/[A-Za-z]{3}/\d{4}):(?P<clock>\d\d:\d\d:\d\d)\s(?P<zone>[+-]\d\d:?\d\d)\]\s+"
    r'"(?P<method>[^\s"]*)(?: (?P<url>\S+?))?(?: HTTP/[\d.]+)?"\s+(?P<status>\d{3})\b'
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
LINE_CHARACTERS = 20_000
FORMATS = "Squid's native format or the common or combined log format"


class Request(NamedTuple):
    """A line of a log. With a `problem`, it is not a named user's reading of a page."""

    file: str
    line: int
    user: str
    url: str
    time: int  # whole seconds since 1970, so that a request is the same in every format
    problem: str
    is_first: bool = False  # of its log


def looks_like_log(text: str) -> bool:
    return any(_match(line.strip()) for line in text[:LINE_CHARACTERS].splitlines()[:2])


def read_log(name: str, data: bytes) -> Iterator[Request | Unreadable]:
    """Every line that is not blank, from a log or an archive of logs."""
    return read_each(name, data, lambda inner, content: _requests(inner, decode(inner, content)))


def _requests(name: str, text: str) -> Iterator[Request]:
    if not any(_match(line.strip()) for line in text[:1_000_000].splitlines()):
        raise InputError(f"No line is in {FORMATS}.")
    is_first = True
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line := NOT_TEXT.sub("", line[:LINE_CHARACTERS]).strip():
            request = _request(name, number, line)
            yield request._replace(is_first=True) if is_first else request
            is_first = False


def _match(line: str) -> re.Match[str] | None:
    return SQUID.match(line) or COMMON.match(line)


def _request(name: str, number: int, line: str) -> Request:
    found = _match(line)
    if not found:
        return Request(name, number, "", line[:200], 0, "the line is not in a known log format")
    user, url = unquote(found["user"]).strip('"').replace("\\\\", "\\"), found["url"] or ""
    user = "" if user == "-" else user
    if found.re is COMMON and found["host"] and url.startswith("/"):
        url = f"http://{found['host']}{url}"
    try:
        time = (
            int(float(found["time"])) if found.re is SQUID else _seconds(*found.group("day", "clock", "zone"))
        )
    except ValueError:
        return Request(name, number, user, url, 0, "the date does not exist")
    return Request(name, number, user, url, time, _problem(found["method"], int(found["status"]), user))


def _problem(method: str, status: int, user: str) -> str:
    if method == "CONNECT":
        return "the proxy saw only the host of this HTTPS request"
    if method.upper() != "GET":
        return "the request is not a GET"
    if status == 206:  # a PDF viewer asks for one file in many parts
        return "the request is for a further part of a file"
    if status not in (200, 203, 304):
        return "the request failed or was redirected"
    return "" if user else "the request has no user name"


@lru_cache(maxsize=4096)
def _seconds(day: str, clock: str, zone: str) -> int:
    date, month, year = day.split("/")
    moment = f"{year}-{MONTHS.index(month.lower()) + 1:02}-{date:0>2}T{clock}{zone}"
    return int(datetime.fromisoformat(moment).timestamp())
