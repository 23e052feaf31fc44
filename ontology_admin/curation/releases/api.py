"""API calls on new releases."""

from django.db.models import prefetch_related_objects
from drf_spectacular.utils import OpenApiResponse, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from core.jobs.views import JobStartedSerializer
from ontology_admin.access import OntologyAPIView
from ontology_admin.curation.api import PageSerializer, page_of
from ontology_admin.curation.releases.merging import LOCAL, RELEASE
from ontology_admin.curation.releases.pending import pending_release, pending_releases, upload_release


class UploadReleaseSerializer(serializers.Serializer[None]):
    file = serializers.ListField(child=serializers.FileField(), help_text="Repeat it for several.")
    add = serializers.BooleanField(
        default=False, help_text="Keep the present sources, as for a missing import."
    )


class ChoicesSerializer(serializers.Serializer[None]):
    choices = serializers.DictField(
        child=serializers.ChoiceField([LOCAL, RELEASE]), default=dict, help_text="By the id of each conflict."
    )
    otherwise = serializers.ChoiceField(
        [LOCAL, RELEASE], default=None, allow_null=True, help_text="For conflicts without a choice."
    )


class ApplyReleaseSerializer(ChoicesSerializer):
    message = serializers.CharField(max_length=2000, default="", allow_blank=True)


class ReleaseSerializer(serializers.Serializer[None]):
    release = serializers.IntegerField()
    files = serializers.ListField(child=serializers.CharField())
    keeps = serializers.ListField(child=serializers.CharField(), help_text="The present sources that stay.")
    replaces = serializers.ListField(child=serializers.CharField())
    counts = serializers.DictField(child=serializers.IntegerField())


class ReleaseReviewSerializer(ReleaseSerializer):
    warnings = serializers.ListField(child=serializers.CharField())
    conflicts = serializers.ListField(child=serializers.DictField())
    changes = serializers.DictField(help_text="A page of concepts for each key of `counts`.")


class CuratorsAPIView(OntologyAPIView):
    reading = writing = Ability.EDIT


@extend_schema(tags=["releases"])
class ReleasesAPI(CuratorsAPIView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="ontologies_releases_list",
        responses=inline_serializer("Releases", {"releases": ReleaseSerializer(many=True)}),
    )
    def get(self, request: Request, slug: str) -> Response:
        """The releases that wait to be applied or discarded."""
        prefetch_related_objects([self.ontology], "sources")
        return Response({"releases": [release.summary() for release in pending_releases(self.ontology)]})

    @extend_schema(request=UploadReleaseSerializer, responses={202: JobStartedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Upload a newer version of the source. Nothing changes yet. The job's id is also the release's."""
        given = validated(UploadReleaseSerializer, request.data)
        job = upload_release(self.ontology, given["file"], request.user, add=given["add"])
        return Response({"job": job.pk}, status=202)


@extend_schema(tags=["releases"])
class ReleaseAPI(CuratorsAPIView):
    @extend_schema(parameters=[PageSerializer], responses=ReleaseReviewSerializer)
    def get(self, request: Request, slug: str, release: int) -> Response:
        """What the release changes, and its conflicts with the edits made here."""
        asked, pending = (
            validated(PageSerializer, request.query_params),
            pending_release(self.ontology, release),
        )
        changes = {category: page_of(rows, asked) for category, rows in pending.comparison.changes.items()}
        return Response({**pending.review(pending.merge({})), "changes": changes})

    @extend_schema(
        operation_id="ontologies_releases_apply",
        request=ApplyReleaseSerializer,
        responses={202: JobStartedSerializer, 409: OpenApiResponse(description="A conflict has no choice.")},
    )
    def post(self, request: Request, slug: str, release: int) -> Response:
        """Apply the release as one revision, which the job's result names."""
        given = validated(ApplyReleaseSerializer, request.data)
        job = pending_release(self.ontology, release).start_applying(request.user, **given)
        return Response({"job": job.pk}, status=202)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, release: int) -> Response:
        """Discard the release and its files."""
        pending_release(self.ontology, release).discard()
        return Response(status=204)
