"""API calls for export and the reasoner."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from core.downloads import download
from core.jobs.views import JobStartedSerializer
from ontology_admin.access import OntologyAPIView
from ontology_admin.curation import reasoning
from ontology_admin.curation.exporting import Exported, export_ontology
from ontology_admin.formats import EXPORT_FORMATS
from ontology_admin.formats.reasoner import MEGABYTES, SECONDS

LEFT_OUT_HEADER_LENGTH = 3000  # proxies commonly allow 4 kB for all of an answer's headers


class PageSerializer(serializers.Serializer[None]):
    offset = serializers.IntegerField(default=0, min_value=0)
    limit = serializers.IntegerField(default=100, min_value=1, max_value=10_000)


def page_of(rows: Sequence[Any], asked: Mapping[str, Any]) -> Sequence[Any]:
    return rows[asked["offset"] : asked["offset"] + asked["limit"]]


class ExportQuerySerializer(serializers.Serializer[None]):
    revision = serializers.IntegerField(default=None, allow_null=True, help_text="By default, the latest.")

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        unknown = f"There is no format “{{input}}”. Choose from {', '.join(EXPORT_FORMATS)}."
        formats = serializers.ChoiceField(
            list(EXPORT_FORMATS), default="turtle", error_messages={"invalid_choice": unknown}
        )
        return {"as": formats, **super().get_fields()}


class _ExportView(OntologyAPIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """`as` chooses the format, so an Accept header such as text/turtle is no reason to refuse."""
        return super().perform_content_negotiation(request, force=True)

    def exported(self, request: Request) -> Exported:
        asked = validated(ExportQuerySerializer, request.query_params)
        return export_ontology(self.ontology, asked["as"], asked["revision"])


class ExportAPI(_ExportView):
    @extend_schema(
        tags=["export"],
        parameters=[ExportQuerySerializer],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The ontology as a file. The header `OBUM-Left-Out` lists, in JSON, what the format cannot hold."""
        name, revision, export = self.exported(request)
        response = download(export.content, name, export.media_type)
        left_out = json.dumps(export.left_out)
        if len(left_out) > LEFT_OUT_HEADER_LENGTH:
            left_out = json.dumps(["More than fits this header: see export/report/."])
        response["OBUM-Left-Out"], response["OBUM-Revision"] = left_out, revision
        return response


class ExportReportAPI(_ExportView):
    @extend_schema(
        tags=["export"],
        parameters=[ExportQuerySerializer],
        responses=inline_serializer(
            "ExportReport",
            {
                "name": serializers.CharField(),
                "revision": serializers.IntegerField(),
                "bytes": serializers.IntegerField(),
                "left_out": serializers.ListField(child=serializers.CharField()),
            },
        ),
    )
    def get(self, request: Request, slug: str) -> Response:
        """The name and size of that file, and what it leaves out."""
        name, revision, export = self.exported(request)
        return Response(
            {"name": name, "revision": revision, "bytes": len(export.content), "left_out": export.left_out}
        )


class ReasonerLimitsSerializer(serializers.Serializer[None]):
    seconds = serializers.IntegerField(default=SECONDS, min_value=1, max_value=reasoning.MOST_SECONDS)
    megabytes = serializers.IntegerField(default=MEGABYTES, min_value=64, max_value=reasoning.MOST_MEGABYTES)


class ReasoningSerializer(serializers.Serializer[None]):
    revision = serializers.IntegerField(allow_null=True, help_text="The one that stored the inferences.")
    stale = serializers.BooleanField(help_text="An edit since then could have changed them.")
    links = serializers.ListField(child=serializers.DictField())
    equivalents = serializers.ListField(child=serializers.ListField())
    unsatisfiable = serializers.ListField(child=serializers.DictField())
    inconsistent = serializers.BooleanField(help_text="The last run met a contradiction, and stored nothing.")
    messages = serializers.ListField(child=serializers.CharField())
    job = serializers.IntegerField(allow_null=True, help_text="The last run.")


@extend_schema(tags=["reasoner"])
class ReasonerAPI(OntologyAPIView):
    writing = Ability.EDIT

    @extend_schema(responses=ReasoningSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The inferences in force."""
        return Response(reasoning.reasoning_status(self.ontology))

    @extend_schema(request=ReasonerLimitsSerializer, responses={202: JobStartedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Run HermiT. Its links replace the earlier inferred ones, in one revision."""
        limits = validated(ReasonerLimitsSerializer, request.data)
        return Response(
            {"job": reasoning.start_reasoning(self.ontology, request.user, **limits).pk}, status=202
        )

    @extend_schema(responses={200: inline_serializer("Dropped", {"revision": serializers.IntegerField()})})
    def delete(self, request: Request, slug: str) -> Response:
        """Drop all inferred links, in one revision."""
        reasoning.drop_inferences(self.ontology, request.user)
        return Response({"revision": self.ontology.revision})
