"""Adding feedback, items and people by API."""

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.fields import IntegerField
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.jobs.views import JobStartedSerializer
from ontology_admin.access import OntologyAPIView
from propagation.imports import serializers
from propagation.imports.direct import add_feedback, add_items
from propagation.imports.jobs import start_import, start_undo
from propagation.imports.preview import preview
from propagation.imports.reports import imports_of, rejected_rows_download
from propagation.imports.staging import stage_uploads
from propagation.models import Batch

IMPORTS_LISTED = 100
TAGS = ["imports"]


class ImportingAPIView(OntologyAPIView):
    reading = writing = Ability.IMPORT

    def batch(self, import_id: int) -> Batch:
        return get_object_or_404(imports_of(self.ontology), pk=import_id)


class FeedbackAPI(ImportingAPIView):
    parser_classes = [JSONParser]
    token_scope = "feedback"

    @extend_schema(
        tags=TAGS,
        request=serializers.FeedbackRowSerializer(many=True),
        responses=serializers.RowsAddedSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        """Store up to 10,000 events. The usable rows are stored together, before the answer is sent."""
        return Response(add_feedback(self.ontology, request.data, request.user))


class ItemsAPI(ImportingAPIView):
    parser_classes = [JSONParser]

    @extend_schema(
        tags=TAGS, request=serializers.ItemRowSerializer(many=True), responses=serializers.RowsAddedSerializer
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add or update items. A key that no row has leaves that field as it was."""
        return Response(add_items(self.ontology, request.data, request.user))


class ImportsAPI(ImportingAPIView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        tags=TAGS,
        operation_id="ontologies_imports_list",
        parameters=[OpenApiParameter("before", int, description="Only imports with a lower id.")],
        responses=serializers.ImportSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        """The newest 100 imports, of files and of API calls."""
        imports = imports_of(self.ontology)
        if before := request.query_params.get("before"):
            imports = imports.filter(pk__lt=IntegerField().run_validation(before))
        return Response(serializers.ImportSerializer(imports[:IMPORTS_LISTED], many=True).data)

    @extend_schema(
        tags=TAGS, request=serializers.TablesUploadSerializer, responses={202: JobStartedSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Import tables of feedback, items or people. The job's result has each one's id and counts."""
        form = serializers.TablesUploadSerializer(data=request.data)
        chosen = form.chosen()
        batches = stage_uploads(self.ontology, form.validated_data["file"], request.user, chosen)
        return Response({"job": start_import(batches, request.user).pk}, status=202)


class PreviewAPI(ImportingAPIView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        tags=TAGS, request=serializers.TableUploadSerializer, responses=serializers.PreviewSerializer
    )
    def post(self, request: Request, slug: str) -> Response:
        """How a table would be understood. Nothing is stored."""
        form = serializers.TableUploadSerializer(data=request.data)
        chosen, file = form.chosen(), form.validated_data["file"]
        return Response(preview(self.ontology, file.name, file.read(), chosen))


class ImportAPI(ImportingAPIView):
    @extend_schema(tags=TAGS, responses=serializers.ImportSerializer)
    def get(self, request: Request, slug: str, import_id: int) -> Response:
        """One import, with how it was understood and why rows were rejected."""
        return Response(serializers.ImportSerializer(self.batch(import_id)).data)

    @extend_schema(tags=TAGS, responses={202: JobStartedSerializer})
    def delete(self, request: Request, slug: str, import_id: int) -> Response:
        """Undo an import. Rows that another import also supplied stay."""
        return Response({"job": start_undo(self.batch(import_id), request.user).pk}, status=202)


class RejectedRowsAPI(ImportingAPIView):
    @extend_schema(tags=TAGS, responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, import_id: int) -> HttpResponseBase:
        """A file's rejected rows as CSV, each with its line and reason."""
        return rejected_rows_download(self.batch(import_id))
