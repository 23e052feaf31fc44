"""Exports by API. The page uses the same calls."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core import audit
from core.access import Ability
from core.downloads import download
from core.errors import ConflictError
from obum_site.exports import keeping
from obum_site.exports.describing import audit_text, file_name, file_stem
from obum_site.exports.formats import FORMATS, about_text
from obum_site.exports.jobs import start_export
from obum_site.exports.serializers import ExportRequestSerializer, ExportSerializer, read_request
from obum_site.models import Export
from ontology_admin.access import OntologyAPIView


@extend_schema(tags=["exports"])
class ExportView(OntologyAPIView):
    reading = writing = Ability.MANAGE

    def find(self, export_id: int) -> Export:
        return get_object_or_404(keeping.exports_of(self.ontology), pk=export_id)

    def finished(self, export_id: int) -> Export:
        export = self.find(export_id)
        if not export.file:
            raise ConflictError(f"{export} has no file: it is {export.state}. {export.error}".strip())
        return export


class ExportsAPI(ExportView):
    @extend_schema(operation_id="ontologies_exports_list", responses=ExportSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The exports that have not expired, newest first."""
        return Response(ExportSerializer(keeping.exports_of(self.ontology), many=True).data)

    @extend_schema(request=ExportRequestSerializer, responses={202: ExportSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Start an export. Follow its job, then fetch its file."""
        export = start_export(self.ontology, *read_request(request.data), request.user)
        return Response(ExportSerializer(export).data, status=202)


class ExportAPI(ExportView):
    @extend_schema(responses=ExportSerializer)
    def get(self, request: Request, slug: str, export_id: int) -> Response:
        """An export's state and, once it is done, what it was made with."""
        return Response(ExportSerializer(self.find(export_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, export_id: int) -> Response:
        """Delete an export with its file, and stop its job."""
        keeping.delete(Export.objects.filter(pk=self.find(export_id).pk))
        return Response(status=204)


class ExportFileAPI(ExportView):
    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, export_id: int) -> HttpResponseBase:
        """The file. Each download is audited."""
        export = self.finished(export_id)
        try:
            content = default_storage.open(export.file)
        except FileNotFoundError:
            raise Http404("This export's file is no longer stored. Export again.") from None
        audit.record(audit.Action.DOWNLOAD, audit_text(export), user=request.user, ontology=self.ontology)
        return FileResponse(
            content,
            as_attachment=True,
            filename=file_name(export),
            content_type=FORMATS[export.format].media_type,
            headers={"Cache-Control": "no-store"},
        )


class ExportAboutAPI(ExportView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str, export_id: int) -> HttpResponseBase:
        """The revision and parameters that made the file, to keep beside it."""
        export = self.finished(export_id)
        return download(about_text(export.about), f"{file_stem(export)}.about.json", "application/json")
