"""API calls on what has been computed for everyone in a context."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from core.errors import InputError
from core.jobs.views import JobStartedSerializer
from ontology_admin.access import OntologyAPIView
from ontology_admin.snapshot import snapshot_of
from propagation.population.jobs import start_propagation
from propagation.population.report import STATES, population_report, state_of
from propagation.population.results import stored_top_interests
from propagation.population.scheduling import has_people
from propagation.profiles.roster import roster_of

STATE_HELP = f"One of {', '.join(f'`{state}`' for state in STATES)}."


class PopulationSerializer(serializers.Serializer[None]):
    state = serializers.CharField(help_text=STATE_HELP)
    state_text = serializers.CharField()
    job = serializers.DictField(allow_null=True, help_text="The latest: `id`, `progress`, `step`, `error`.")
    results = serializers.DictField(
        allow_null=True,
        help_text="The latest: `computed`, `as_of`, `revision`, `people`, `geometry`, the `common` top "
        "interests, `cohorts` with their means, and the `distances` among the top `branches`.",
    )


@extend_schema(tags=["contexts"])
class PopulationAPI(OntologyAPIView):
    writing = Ability.TUNE

    @extend_schema(responses=PopulationSerializer)
    def get(self, request: Request, slug: str, context_id: int) -> Response:
        """The latest results for everyone, and whether they are up to date."""
        context = get_object_or_404(self.ontology.contexts.select_related("population__job"), pk=context_id)
        return Response(population_report(context, self.abilities))

    @extend_schema(request=None, responses={202: JobStartedSerializer})
    def post(self, request: Request, slug: str, context_id: int) -> Response:
        """Compute them now. If a job is under way already, that one is returned."""
        context = get_object_or_404(self.ontology.contexts, pk=context_id)
        if not has_people(self.ontology):
            raise InputError("There are no people to propagate for. Import feedback first.")
        return Response({"job": start_propagation(context, request.user).pk}, status=202)


class PageOfPeopleSerializer(serializers.Serializer[None]):
    offset = serializers.IntegerField(default=0, min_value=0)
    limit = serializers.IntegerField(default=100, min_value=1, max_value=5000)


class TopInterestsAPI(OntologyAPIView):
    reading = Ability.SEE_PEOPLE

    @extend_schema(
        tags=["contexts"],
        parameters=[PageOfPeopleSerializer],
        responses=inline_serializer(
            "StoredTopInterests",
            {
                "state": serializers.CharField(help_text=STATE_HELP),
                "computed": serializers.DateTimeField(allow_null=True),
                "count": serializers.IntegerField(help_text="People on all pages."),
                "people": serializers.ListField(help_text="`person` and `interests`, null until computed."),
            },
        ),
    )
    def get(self, request: Request, slug: str, context_id: int) -> Response:
        """Everybody's ten highest interests from the latest results, a page of people at a time."""
        context = get_object_or_404(self.ontology.contexts.select_related("population__job"), pk=context_id)
        asked = validated(PageOfPeopleSerializer, request.query_params)
        roster, snapshot = roster_of(self.ontology), snapshot_of(self.ontology)
        page = slice(asked["offset"], asked["offset"] + asked["limit"])
        pks = roster.pks[page].tolist()
        interests = {
            pk: [{**snapshot.describe(key), "interest": interest} for key, interest in top]
            for pk, top in stored_top_interests(context, pks).items()
        }
        people = zip(roster.ids[page], pks, strict=True)
        return Response(
            {
                "state": state_of(context),
                "computed": context.population.computed if hasattr(context, "population") else None,
                "count": len(roster),
                "people": [{"person": ident, "interests": interests.get(pk)} for ident, pk in people],
            }
        )
