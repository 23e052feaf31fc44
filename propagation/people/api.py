"""API calls that list people and cohorts."""

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from ontology_admin.access import OntologyAPIView
from propagation.people.cohorts import list_cohorts
from propagation.people.finding import find_people
from propagation.profiles.roster import SMALLEST_ANONYMOUS_COHORT, roster_of


class PeopleQuery(serializers.Serializer[None]):
    q = serializers.CharField(default="", allow_blank=True, trim_whitespace=False, max_length=500)
    limit = serializers.IntegerField(default=50, min_value=1, max_value=1000)
    offset = serializers.IntegerField(default=0, min_value=0)


@extend_schema(tags=["people"])
class PeopleAPI(OntologyAPIView):
    reading = Ability.SEE_PEOPLE

    @extend_schema(
        parameters=[PeopleQuery],
        responses=inline_serializer(
            "People", {"count": serializers.IntegerField(), "people": serializers.ListField()}
        ),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Search people by id and attribute values. An exact id comes first."""
        asked, roster = validated(PeopleQuery, request.query_params), roster_of(self.ontology)
        found = find_people(roster, asked["q"])
        shown = found[asked["offset"] :][: asked["limit"]]
        people = [{"person": roster.ids[n], "attributes": roster.attributes(n)} for n in shown]
        return Response({"count": len(found), "people": people})


@extend_schema(tags=["people"])
class CohortsAPI(OntologyAPIView):
    @extend_schema(responses=inline_serializer("Cohorts", {"cohorts": serializers.ListField()}))
    def get(self, request: Request, slug: str) -> Response:
        """Every cohort. Small ones are listed only for roles that see individual people."""
        smallest = 0 if Ability.SEE_PEOPLE in self.abilities else SMALLEST_ANONYMOUS_COHORT
        return Response({"cohorts": [c for c in list_cohorts(self.ontology) if c["size"] >= smallest]})
