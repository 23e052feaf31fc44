"""The query parameters that this feature's calls share."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request

from core import limits
from core.errors import InputError

AS_CSV = OpenApiParameter("as", enum=["csv"], description="Download the numbers as a table.")


def wants_csv(request: Request) -> bool:
    wanted = request.query_params.get("as", "")
    if wanted not in ("", "csv"):
        raise InputError(f"as must be csv, not “{wanted}”.")
    return wanted == "csv"


def optional_text(help_text: str, length: int = limits.ID_LENGTH) -> Any:
    return serializers.CharField(
        default="", allow_blank=True, trim_whitespace=False, max_length=length, help_text=help_text
    )


class ContextQuery(serializers.Serializer[None]):
    def get_fields(self) -> dict[str, Any]:
        # Not a class attribute, where it would hide the serializer's own `context`.
        return {"context": optional_text("A context's name; by default `default`."), **super().get_fields()}


class SetupQuery(ContextQuery):
    at = optional_text("Leave out later events. The default is the newest event's time.")


class PageQuery(serializers.Serializer[None]):
    limit = serializers.IntegerField(default=50, min_value=1, max_value=1000)
    offset = serializers.IntegerField(default=0, min_value=0, max_value=2**31)
