"""How the API writes answers and errors."""

import math
import re
from collections.abc import Mapping
from typing import Any

import orjson
from django.conf import settings
from django.core.exceptions import TooManyFieldsSent
from rest_framework.exceptions import ValidationError
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response
from rest_framework.serializers import Serializer
lazy from rest_framework.views import exception_handler  # it reads the settings that name us

from core.errors import ConflictError, InputError

UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class FastJSONRenderer(JSONRenderer):
    """Also writes NumPy values. NaN and infinity become null."""

    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None
    ) -> bytes:
        if data is None:
            return b""
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_UTC_Z
        return orjson.dumps(data, default=self.encoder_class().default, option=options)


def validated(serializer: type[Serializer[Any]], given: Any) -> dict[str, Any]:
    """A request's query or body, checked and converted."""
    checked = serializer(data=given)
    checked.is_valid(raise_exception=True)
    for name, value in checked.validated_data.items():
        if isinstance(value, Mapping | list):
            _check_nested(name, value)
    return dict(checked.validated_data)


def _check_nested(name: str, value: Any) -> None:
    """Refuses what could not be stored or written back. No serializer checks keys or free-form JSON."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, Mapping):
            waiting += [*value, *value.values()]
        elif isinstance(value, list):
            waiting += value
        elif isinstance(value, str) and UNSTORABLE.search(value):
            raise InputError(f"{name}: Null characters and lone surrogates are not allowed.")
        elif isinstance(value, int) and value.bit_length() > 63:
            raise InputError(f"{name}: A whole number must be smaller than 2^63.")
        elif isinstance(value, float) and not math.isfinite(value):
            raise InputError(f"{name}: A number must be finite.")


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{"detail": one readable message}`."""
    if isinstance(error, InputError):
        return _refusal(str(error), 409 if isinstance(error, ConflictError) else 400)
    if isinstance(error, ValidationError):
        return _refusal(_sentence(error.detail))
    if isinstance(error, RecursionError) and "JSON" in str(error):
        return _refusal("This JSON is nested too deeply.")
    if isinstance(error, TooManyFieldsSent):
        return _refusal(
            f"A form or query may have {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields. Send JSON."
        )
    return exception_handler(error, context)


def _refusal(detail: str, status: int = 400) -> Response:
    """A message may quote input that is not valid Unicode."""
    return Response({"detail": detail.encode(errors="backslashreplace").decode()}, status=status)


def _sentence(detail: Any) -> str:
    if isinstance(detail, Mapping):
        return " ".join(
            _sentence(problem) if name == "non_field_errors" else f"{name}: {_sentence(problem)}"
            for name, problem in detail.items()
        )
    if isinstance(detail, list):
        return " ".join(filter(None, map(_sentence, detail)))
    return str(detail)
