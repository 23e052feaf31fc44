"""API calls on ontologies as wholes, and concept search."""

from django.core.exceptions import PermissionDenied
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.access import Ability, may_create_ontologies
from core.api import validated
from core.jobs.views import JobStartedSerializer
from ontology_admin.access import OntologyAPIView, ontologies_of
from ontology_admin.creating import change_details, create_ontology, delete_ontology
from ontology_admin.formats import ReadOptions
from ontology_admin.models import Ontology
from ontology_admin.search import search
from ontology_admin.snapshot import snapshot_of


class OntologySerializer(serializers.ModelSerializer[Ontology]):
    class Meta:
        model = Ontology
        read_only_fields = ["slug", "revision", "language", "report", "created"]
        fields = [*read_only_fields, "name", "description", "namespace", "rating_low", "rating_high"]


class NewOntologySerializer(serializers.Serializer[None]):
    slug = serializers.SlugField(max_length=60)
    file = serializers.ListField(
        child=serializers.FileField(), default=list, help_text="Repeat it for several; none starts empty."
    )
    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    part_of = serializers.BooleanField(default=False, help_text="Also treat part-of as hierarchy.")
    no_instances = serializers.BooleanField(default=False, help_text="Leave instances out.")


@extend_schema(tags=["ontologies"])
class OntologiesAPI(APIView):
    parser_classes = [MultiPartParser, JSONParser]

    @extend_schema(operation_id="ontologies_list", responses=OntologySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The ontologies in which you have a role."""
        return Response(OntologySerializer(ontologies_of(request.user), many=True).data)

    @extend_schema(request=NewOntologySerializer, responses={202: JobStartedSerializer})
    def post(self, request: Request) -> Response:
        """Import files as a new ontology, with a context named `default`. The job's result is the report."""
        if not may_create_ontologies(request.user):
            raise PermissionDenied("Your role does not let you add ontologies.")
        given = validated(NewOntologySerializer, request.data)
        options = ReadOptions(part_of=given["part_of"], instances=not given["no_instances"])
        job = create_ontology(
            given["slug"], given["file"], name=given["name"], options=options, user=request.user
        )
        return Response({"job": job.pk}, status=202)


@extend_schema(tags=["ontologies"], request=OntologySerializer, responses=OntologySerializer)
class OntologyAPI(OntologyAPIView):
    def get(self, request: Request, slug: str) -> Response:
        """The current revision, the settings and the import report."""
        return Response(OntologySerializer(self.ontology).data)

    def patch(self, request: Request, slug: str) -> Response:
        """Change the name, description, namespace or rating scale."""
        details = OntologySerializer(data=request.data, partial=True)
        details.is_valid(raise_exception=True)
        change_details(self.ontology, **details.validated_data)
        return self.get(request, slug)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Delete the ontology with all its people, events and history. This cannot be undone."""
        delete_ontology(self.ontology)
        return Response(status=204)


class SearchSerializer(serializers.Serializer[None]):
    q = serializers.CharField(max_length=500, allow_blank=True, help_text="Part of a label, synonym or id.")
    limit = serializers.IntegerField(default=12, min_value=1, max_value=200)
    deprecated = serializers.BooleanField(default=False, help_text="Find deprecated concepts too.")


class ConceptSearchAPI(OntologyAPIView):
    reading = Ability.ENTER

    @extend_schema(
        tags=["ontologies"],
        parameters=[SearchSerializer],
        responses=inline_serializer("FoundConcepts", {"concepts": serializers.ListField()}),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Search concepts. Each has `concept`, `label` and the label of a `parent`."""
        asked = validated(SearchSerializer, request.query_params)
        snapshot = snapshot_of(self.ontology)
        structure = snapshot.structure
        hidden = structure.removed if asked["deprecated"] else structure.removed | structure.deprecated
        found = search(snapshot.search_texts, asked["q"], ~hidden, asked["limit"])
        return Response({"concepts": [snapshot.describe_with_parent(key) for key in found]})
