"""API calls that list people, and that list, save and delete cohorts."""

from typing import Any

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from core.errors import ConflictError, InputError
from ontology_admin.access import OntologyAPIView
from propagation.people import cohorts
from propagation.people.directory import summaries, with_activity
from propagation.people.figures_api import HeatmapRowsQuery, asked_heatmap
from propagation.people.finding import find_people
from propagation.people.queries import ContextQuery, PageQuery, optional_text
from propagation.profiles.roster import SMALLEST_ANONYMOUS_COHORT, Numbers, roster_of
from propagation.profiles.setup import context_named


class PeopleQuery(PageQuery, ContextQuery):
    q = optional_text("Words from an id or from attribute values.")
    activity = serializers.BooleanField(
        default=False, help_text="Add each person's number of `events` and top `interests` in the context."
    )


@extend_schema(tags=["people"])
class PeopleAPI(OntologyAPIView):
    reading = Ability.SEE_PEOPLE

    @extend_schema(
        parameters=[PeopleQuery],
        responses=inline_serializer(
            "People",
            {
                "count": serializers.IntegerField(),
                "people": serializers.ListField(help_text="Each has `person` and `attributes`."),
            },
        ),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Search people by id and attribute values. An exact id comes first."""
        asked, roster = validated(PeopleQuery, request.query_params), roster_of(self.ontology)
        found = find_people(roster, asked["q"])
        shown = found[asked["offset"] :][: asked["limit"]]
        if asked["activity"]:
            people = with_activity(self.ontology, context_named(self.ontology, asked["context"]), shown)
        else:
            people = summaries(roster, shown)
        return Response({"count": len(found), "people": people})


class HeatmapSelectionSerializer(HeatmapRowsQuery):
    ordering = serializers.CharField(help_text="From the heatmap's answer.")


class CohortNameSerializer(serializers.Serializer[None]):
    name = serializers.CharField(max_length=100)


class NewCohortSerializer(CohortNameSerializer):
    people = serializers.ListField(child=serializers.CharField(trim_whitespace=False), required=False)
    selection = HeatmapSelectionSerializer(required=False, help_text="A heatmap's query, with the rows.")


class CohortSerializer(CohortNameSerializer):
    title = serializers.CharField()
    size = serializers.IntegerField()
    kind = serializers.CharField(help_text="`everyone`, `saved` or `attribute`.")


@extend_schema(tags=["people"])
class CohortsAPI(OntologyAPIView):
    writing = Ability.SEE_PEOPLE

    @extend_schema(responses=inline_serializer("Cohorts", {"cohorts": CohortSerializer(many=True)}))
    def get(self, request: Request, slug: str) -> Response:
        """Every cohort. Small ones are listed only for roles that see individual people."""
        smallest = 0 if Ability.SEE_PEOPLE in self.abilities else SMALLEST_ANONYMOUS_COHORT
        listed = cohorts.list_cohorts(self.ontology)
        return Response({"cohorts": [cohort for cohort in listed if cohort["size"] >= smallest]})

    @extend_schema(request=NewCohortSerializer, responses={201: CohortSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Save a cohort of `people` (ids) or of a heatmap `selection`.

        409 if the name is taken, or if the heatmap's rows have changed since it was read.
        """
        given = validated(NewCohortSerializer, request.data)
        saved = cohorts.save_cohort(self.ontology, given["name"], self._members(given))
        return Response(cohorts.describe(saved, "saved"), status=201)

    @extend_schema(parameters=[CohortNameSerializer], responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Delete a saved cohort. Its people stay."""
        cohorts.delete_cohort(self.ontology, validated(CohortNameSerializer, request.query_params)["name"])
        return Response(status=204)

    def _members(self, given: dict[str, Any]) -> Numbers:
        if ("people" in given) == ("selection" in given):
            raise InputError("Give either people or a selection.")
        if "people" in given:
            return cohorts.numbers_of(roster_of(self.ontology), given["people"])
        selection = given["selection"]
        *_, heatmap = asked_heatmap(self.ontology, selection)
        if heatmap.ordering != selection["ordering"]:
            raise ConflictError("The data changed, and with it the rows. Reload and select them again.")
        return heatmap.people[heatmap.window(selection["first"], selection["last"])]
