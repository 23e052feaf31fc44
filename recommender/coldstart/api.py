"""Cold start by API."""

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from core.downloads import audited, csv_download, download
from core.jobs.views import JobStartedSerializer
from ontology_admin.access import OntologyAPIView
from propagation.profiles.groups import person_named
from propagation.profiles.queries import saved_setup
from recommender.coldstart import describing, experiments, exports, serializers
from recommender.coldstart.bootstrapping import bootstrap_person, start_bootstrapping
from recommender.coldstart.initial import Newcomers
from recommender.coldstart.serializers import method_in
from recommender.coldstart.sources import add_source, sources_of, start_reading
from recommender.community.experiment import Design
from recommender.community.exporting import SYNTAXES

TAGS = ["cold start"]
OBJECT = OpenApiTypes.OBJECT
STARTED = {202: JobStartedSerializer}
TOPICS_LISTED = 200


class ColdStartAPIView(OntologyAPIView):
    reading, writing = Ability.SEE_PEOPLE, Ability.IMPORT

    def newcomer(self) -> tuple[Newcomers, bool]:
        """The person whom the query names, and whether it asks for CSV."""
        given = validated(serializers.NewcomerSerializer, self.request.query_params)
        return Newcomers.named(self.ontology, [given["person"]], method_in(given)), "download" in given


class SourcesAPI(ColdStartAPIView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        tags=TAGS,
        operation_id="ontologies_coldstart_sources_list",
        responses=serializers.KnowledgeSourceSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        """The RDF files and tables of relations, each with its properties and its report."""
        return Response(serializers.KnowledgeSourceSerializer(sources_of(self.ontology), many=True).data)

    @extend_schema(tags=TAGS, request=serializers.SourceUploadSerializer, responses={202: OBJECT})
    def post(self, request: Request, slug: str) -> Response:
        """Add a source, and read it with guessed roles. Answers `source` and `job`."""
        given = validated(serializers.SourceUploadSerializer, request.data)
        source = add_source(self.ontology, given["file"], request.user, given["kind"])
        return Response({"source": source.pk, "job": source.job_id}, status=202)


class SourceAPI(ColdStartAPIView):
    @extend_schema(tags=TAGS, responses=serializers.KnowledgeSourceSerializer)
    def get(self, request: Request, slug: str, source_id: int) -> Response:
        """One source."""
        source = get_object_or_404(sources_of(self.ontology), pk=source_id)
        return Response(serializers.KnowledgeSourceSerializer(source).data)

    @extend_schema(tags=TAGS, request=serializers.PropertyChoicesSerializer, responses=STARTED)
    def put(self, request: Request, slug: str, source_id: int) -> Response:
        """Read the source again, with these properties' roles or weights changed."""
        source = get_object_or_404(sources_of(self.ontology), pk=source_id)
        choices = validated(serializers.PropertyChoicesSerializer, request.data)["properties"]
        return Response({"job": start_reading(source, choices, request.user).pk}, status=202)

    @extend_schema(tags=TAGS, responses={204: None})
    def delete(self, request: Request, slug: str, source_id: int) -> Response:
        """Remove a source and its file. Initial profiles made from it stay until they are undone."""
        get_object_or_404(sources_of(self.ontology), pk=source_id).delete()
        return Response(status=204)


class KnownPeopleAPI(ColdStartAPIView):
    @extend_schema(
        tags=TAGS, parameters=[OpenApiParameter("q", description="Part of an id or name.")], responses=OBJECT
    )
    def get(self, request: Request, slug: str) -> Response:
        """Up to 20 of the people whom publications or relations name."""
        return Response({"people": describing.find_people(self.ontology, request.query_params.get("q", ""))})


class CommunityAPI(ColdStartAPIView):
    @extend_schema(tags=TAGS, parameters=[serializers.NewcomerSerializer], responses=OBJECT)
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """A person's community of practice: its `members` by confidence, and the `links` among them."""
        one, as_csv = self.newcomer()
        community = describing.describe_community(one)
        if not as_csv:
            return Response(community)
        rows = (
            [
                *(member[key] for key in ("person", "name", "confidence")),
                "; ".join(f"{kind}: {count}" for kind, count in member["ties"].items()),
                "; ".join(member["topics"]),
            ]
            for member in community["members"]
        )
        table = csv_download("community", ["person", "name", "confidence", "ties", "topics"], rows)
        return audited(table, "one person's community", self.ontology)


class InitialProfileAPI(ColdStartAPIView):
    @extend_schema(tags=TAGS, parameters=[serializers.NewcomerSerializer], responses=OBJECT)
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """The top 200 concepts of each variant, or all of one `variant` as CSV. Nothing is stored."""
        one, as_csv = self.newcomer()
        if not as_csv:
            return Response(describing.describe_profiles(one, TOPICS_LISTED))
        header = ["concept", "label", "interest", "own", "community"]
        rows = describing.describe_profile(one, one.method.variant)
        table = csv_download("initial-profile", header, ([row[key] for key in header] for row in rows))
        return audited(table, "one person's initial profile", self.ontology)


class BootstrapAPI(ColdStartAPIView):
    @extend_schema(tags=TAGS, request=serializers.BootstrapSerializer, responses={201: OBJECT, **STARTED})
    def post(self, request: Request, slug: str) -> Response:
        """Store initial profiles as an import, which can be undone. For everyone this is a job."""
        given = validated(serializers.BootstrapSerializer, request.data)
        if given["everyone"]:
            job = start_bootstrapping(
                self.ontology, method_in(given), request.user, strangers=given["strangers"]
            )
            return Response({"job": job.pk}, status=202)
        return Response(
            bootstrap_person(self.ontology, given["person"], method_in(given), request.user), status=201
        )


class ExperimentsAPI(ColdStartAPIView):
    writing = Ability.SEE_PEOPLE

    @extend_schema(tags=TAGS, request=serializers.ColdStartExperimentSerializer, responses=STARTED)
    def post(self, request: Request, slug: str) -> Response:
        """Replay the publications year by year, with and without bootstrapping."""
        given = validated(serializers.ColdStartExperimentSerializer, request.data)
        design = Design(given["start"], given["years"], given["most_publications"])
        job = experiments.start_experiment(self.ontology, design, method_in(given), request.user)
        return Response({"job": job.pk}, status=202)


class ExperimentAPI(ColdStartAPIView):
    @extend_schema(tags=TAGS, parameters=[OpenApiParameter("download", enum=["csv"])], responses=OBJECT)
    def get(self, request: Request, slug: str, job_id: int) -> HttpResponseBase:
        """The figures of a finished experiment."""
        result = experiments.figures_of(
            get_object_or_404(experiments.experiments_of(self.ontology), pk=job_id)
        )
        if request.query_params.get("download"):
            return csv_download("cold-start-experiment", *experiments.result_table(result))
        return Response(result)


class PersonRdfAPI(ColdStartAPIView):
    @extend_schema(
        tags=TAGS,
        operation_id="ontologies_coldstart_rdf_of_person",
        parameters=[serializers.ProfileExportSerializer, OpenApiParameter("person", required=True)],
        responses={(200, "text/turtle"): OpenApiTypes.STR},
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """A stored person's current profile as RDF."""
        given = validated(serializers.ProfileExportSerializer, request.query_params)
        person = person_named(self.ontology, request.query_params.get("person", ""))
        content = exports.export_person(
            saved_setup(self.ontology, given), person, given["top"], given["syntax"]
        )
        extension, media_type = SYNTAXES[given["syntax"]]
        return download(content, f"profile.{extension}", media_type)
