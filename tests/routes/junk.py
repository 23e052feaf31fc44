"""Well-formed calls, and the same calls with one value at a time replaced by junk."""

import json
from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch
from urllib.parse import urlencode

from django.http import QueryDict

from tests.running_site import multipart


class Raw(str):
    """JSON that Python would not write."""


WORDS = [
    "",
    "a\0b",
    "\ud800",
    "x" * 3000,
    "²",
    "http://[\r\n",
    "nan",
    "0001-01-01",
    "9999-12-31T23:59:59-23:00",
]
TEXTS = [
    *WORDS,
    "0",
    "-1",
    "9223372036854775807",
    "9" * 30,
    "9" * 5000,
    "-inf",
    "1e308",
    "1e-320",
    "buy:1e308",
]
VALUES = [
    *WORDS,
    *(None, True, 0, -1, 2**31, 2**64, 10**400, 1e308, 1e-320),
    *map(Raw, ("NaN", "1e999", "[" * 500 + "]" * 500)),
    *([], [None], [[]], {"a": []}, {"a\0b": 1}, {"\ud800": 1}),
]
FILES = [("a.csv", b""), ("a.csv", b"\0\xff"), ("a\0b.csv", None), ("x" * 400 + ".csv", None), ("..", None)]


class Call(NamedTuple):
    method: str
    path: str
    query: dict = {}
    body: object = None
    form: dict | None = None
    files: list = []

    def encoded(self):
        """Method, address, content and media type."""
        query = urlencode(self.query, doseq=True, errors="surrogatepass")
        address = f"{self.path}?{query}" if query else self.path
        if self.files:
            return self.method, address, *multipart(self.form or {}, self.files)
        if self.form is not None:
            content = urlencode(self.form, doseq=True, errors="surrogatepass").encode()
            return self.method, address, content, "application/x-www-form-urlencoded"
        return (
            self.method,
            address,
            b"" if self.body is None else _json(self.body).encode(),
            "application/json",
        )


def _json(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_json, value)) + "]"
    return value if isinstance(value, Raw) else json.dumps(value, default=repr)


def spoiled(call, asked=(), optional=()):
    """`asked` are further names for the query or form, and `optional` further fields for a JSON body."""
    in_query = call.method in ("GET", "DELETE")
    for name in sorted({*call.query, *(asked if in_query else ())}):
        yield from (call._replace(query=call.query | {name: junk}) for junk in TEXTS)
    if call.form is not None:
        for name in sorted({*call.form, *asked}):
            yield from (call._replace(form=call.form | {name: junk}) for junk in TEXTS)
        for name, content in FILES if call.files else ():
            yield call._replace(files=[(name, call.files[0][1] if content is None else content)])
    elif not in_query:
        yield from (call._replace(body=body) for body in _spoiled_json(call.body, optional))


def _spoiled_json(value, optional=()):
    yield from VALUES
    if isinstance(value, dict):
        for name in sorted({*value, *optional}):
            yield from (value | {name: junk} for junk in _spoiled_json(value.get(name)))
    elif isinstance(value, list | tuple) and value:
        yield from ([junk, *value[1:]] for junk in _spoiled_json(value[0], optional))


@contextmanager
def names_asked():
    """Collects the names that views look for in queries and forms."""
    names = set()

    def noting(method):
        def look(self, name, *arguments, **options):
            names.add(name)
            return method(self, name, *arguments, **options)

        return look

    methods = {name: noting(getattr(QueryDict, name)) for name in ("__getitem__", "__contains__", "getlist")}
    with patch.multiple(QueryDict, **methods):
        yield names
