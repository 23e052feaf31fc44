"""The admin's calls on one person's data."""

from typing import Any

from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.access import Ability
from core.api import validated
from core.jobs.views import JobStartedSerializer
from ontology_admin.access import OntologyAPIView
from propagation.models import Erasure

from .downloading import archive_of, as_download
from .erasing import erase_person
from .holdings import NothingHeldError, counts_of, require_held

ERASURES_LISTED = 100


class WhoseDataSerializer(serializers.Serializer[None]):
    person = serializers.CharField(
        trim_whitespace=False, max_length=limits.ID_LENGTH, help_text="An exact id."
    )


class HeldSerializer(serializers.Serializer[None]):
    name = serializers.CharField(help_text="Of its file in the download.")
    title = serializers.CharField()
    rows = serializers.IntegerField()


class ErasureSerializer(serializers.ModelSerializer[Erasure]):
    class Meta:
        model = Erasure
        fields = ["id", "requested", "finished", "job"]


class PrivacyAPIView(OntologyAPIView):
    reading = writing = Ability.MANAGE

    def ident(self, given: Any) -> str:
        ident = str(validated(WhoseDataSerializer, given)["person"])
        try:
            require_held(self.ontology, ident)
        except NothingHeldError as error:
            raise Http404(str(error)) from None
        return ident


@extend_schema(tags=["privacy"], parameters=[WhoseDataSerializer], responses=HeldSerializer(many=True))
class HeldAPI(PrivacyAPIView):
    def get(self, request: Request, slug: str) -> Response:
        """How many rows of each kind are stored about a person."""
        return Response(counts_of(self.ontology, self.ident(request.query_params)))


@extend_schema(tags=["privacy"], parameters=[WhoseDataSerializer])
class DownloadAPI(PrivacyAPIView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> HttpResponse:
        """All that is held about a person, as a ZIP file of CSV tables. It names nobody else."""
        archive = archive_of(self.ontology, self.ident(request.query_params), request.user)
        return as_download(archive, "personal-data")


@extend_schema(tags=["privacy"])
class ErasuresAPI(PrivacyAPIView):
    @extend_schema(responses=ErasureSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The latest erasures, newest first. They name nobody."""
        return Response(
            ErasureSerializer(self.ontology.erasures.order_by("-pk")[:ERASURES_LISTED], many=True).data
        )

    @extend_schema(request=WhoseDataSerializer, responses={202: JobStartedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Erase a person for good. They are gone when this answers; the job then clears files and results."""
        job = erase_person(self.ontology, self.ident(request.data), request.user)
        return Response({"job": job.pk}, status=202)
