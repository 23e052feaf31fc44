"""How the API writes answers and errors."""

from collections.abc import Mapping
from typing import Any

import orjson
from rest_framework.exceptions import ValidationError
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from core.errors import ConflictError, InputError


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
    return dict(checked.validated_data)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{"detail": one readable message}`."""
    from rest_framework.views import exception_handler  # importing it reads the settings that name us

    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=409 if isinstance(error, ConflictError) else 400)
    if isinstance(error, ValidationError):
        return Response({"detail": _sentence(error.detail)}, status=400)
    if isinstance(error, RecursionError) and "JSON" in str(error):
        return Response({"detail": "This JSON is nested too deeply."}, status=400)
    return exception_handler(error, context)


def _sentence(detail: Any) -> str:
    if isinstance(detail, Mapping):
        return " ".join(
            _sentence(problem) if name == "non_field_errors" else f"{name}: {_sentence(problem)}"
            for name, problem in detail.items()
        )
    if isinstance(detail, list):
        return " ".join(filter(None, map(_sentence, detail)))
    return str(detail)
