"""Profiles, explanations and the Explore picture, each under any what-if."""

from typing import Any

from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.access import Ability
from core.api import validated
from core.downloads import audited, csv_download
from core.errors import InputError
from ontology_admin.access import OntologyAPIView
from propagation.calibration.showing import CrowdSerializer, crowd_report, spreads
from propagation.explore.lists import top_concepts
from propagation.explore.measure import PARTS, ROLLUPS, Measure
from propagation.explore.picture import BASELINES, DEPTHS, Picture
from propagation.explore.why import why
from propagation.models import Person
from propagation.profiles import queries
from propagation.profiles.groups import Group
from propagation.profiles.setup import Setup

WHO_AND_HOW = [*queries.SUBJECT_PARAMETERS, *queries.SETUP_PARAMETERS]
LEVEL_HELP = "List only one level, `leaves`, or `new`: concepts with no feedback of their own."


class GroupAPIView(OntologyAPIView):
    reading = Ability.ENTER  # subject_of decides who may see whom

    def group(self, request: Request) -> tuple[Group, Setup]:
        """The subject under the what-if, and the saved setup."""
        query = request.query_params
        subject = queries.subject_of(self.ontology, query, request.user, self.abilities)
        saved = queries.saved_setup(self.ontology, query)
        setup = queries.what_if(saved, query)
        return Group(setup, subject, queries.pretended_in(setup, query)), saved

    def somebody(self, request: Request) -> Group:
        group, _ = self.group(request)
        if group.subject is None and not group.pretended:
            raise InputError("Name a person or a cohort, or try some feedback out.")
        return group


class ProfileQuery(serializers.Serializer[None]):
    top = serializers.IntegerField(default=50, min_value=0, max_value=limits.CONCEPTS)
    level = serializers.CharField(default="", allow_blank=True, help_text=LEVEL_HELP)
    part = serializers.ChoiceField(PARTS, default="total")


class InterestSerializer(serializers.Serializer[None]):
    concept = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    interest = serializers.FloatField()
    spread = serializers.FloatField(required=False, help_text="Calibrated model: half the 90% interval.")


class ProfileAPI(GroupAPIView):
    @extend_schema(
        tags=["profiles"],
        parameters=[*WHO_AND_HOW, ProfileQuery, OpenApiParameter("as", enum=["csv"])],
        responses=inline_serializer(
            "Profile", {"interests": InterestSerializer(many=True), "crowd": CrowdSerializer(required=False)}
        ),
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """A person's interests, or a cohort's mean, highest first. Parameters are a what-if, not stored."""
        asked = validated(ProfileQuery, request.query_params)
        measure = Measure(self.somebody(request), asked["part"])
        top = top_concepts(measure, asked["level"], asked["top"])
        describe = measure.group.setup.snapshot.describe
        pairs = zip(top.tolist(), measure.values[top].tolist(), strict=True)
        interests = [{**describe(concept), "interest": value} for concept, value in pairs]
        columns = ["concept", "label", "interest"]
        if asked["part"] == "total" and (spread := spreads(measure.group, top)):
            interests = [row | {"spread": half} for row, half in zip(interests, spread, strict=True)]
            columns.append("spread")
        if request.query_params.get("as") == "csv":
            return _table("profile", columns, interests)
        return Response({"interests": interests} | crowd_report(measure.group.setup))


class ExplanationQuery(serializers.Serializer[None]):
    concept = serializers.CharField()
    limit = serializers.IntegerField(default=20, min_value=0, max_value=1000, help_text="Sources to list.")


class ExplanationAPI(GroupAPIView):
    @extend_schema(
        tags=["profiles"], parameters=[*WHO_AND_HOW, ExplanationQuery], responses=OpenApiTypes.OBJECT
    )
    def get(self, request: Request, slug: str) -> Response:
        """Why a concept has its interest: the amounts in `sources` and `others` add up to `value`."""
        asked = validated(ExplanationQuery, request.query_params)
        group = self.somebody(request)
        return Response(why(Measure(group), group.setup.concept_named(asked["concept"]), asked["limit"]))


class PictureQuery(serializers.Serializer[None]):
    part = serializers.ChoiceField(PARTS, default="total")
    compare = serializers.ChoiceField(list(BASELINES), default="none", help_text="What to subtract.")
    rollup = serializers.ChoiceField(ROLLUPS, default="none")
    scale = serializers.ChoiceField(["level", "shared", "view"], default="level")
    level = serializers.CharField(default="", allow_blank=True, help_text=LEVEL_HELP)
    chart = serializers.ChoiceField(list(DEPTHS), default="icicle")
    rows = serializers.IntegerField(default=30, min_value=5, max_value=120, help_text="Labels that fit.")
    skip = serializers.IntegerField(default=0, min_value=0, help_text="Children of the focus to page past.")
    quick = serializers.BooleanField(default=False, help_text="Let a sample stand for a very large cohort.")


class PictureAPI(GroupAPIView):
    reading = Ability.VIEW

    @extend_schema(
        tags=["profiles"],
        parameters=[
            *WHO_AND_HOW,
            PictureQuery,
            OpenApiParameter("focus", many=True, description="The concept to zoom to, after any ancestors."),
            OpenApiParameter("selected", description="The concept to explain."),
            OpenApiParameter("as", enum=["csv", "curve-csv"], description="The chart's or curve's numbers."),
        ],
        responses=OpenApiTypes.OBJECT,
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """What the Explore page draws: the cells in view, the top list, an explanation and the curve."""
        query = request.query_params
        group, saved = self.group(request)
        picture = Picture(
            group,
            saved,
            focus=[saved.concept_named(c) for c in query.getlist("focus") if c] if "focus" in query else None,
            selected=saved.concept_named(query["selected"]) if query.get("selected") else None,
            **validated(PictureQuery, query),
        )
        answer = picture.as_dict()
        if query.get("as") == "csv":
            table = _chart_table(picture)
            is_personal = isinstance(group.subject, Person)
            return audited(table, "one person's interests", self.ontology) if is_personal else table
        if query.get("as") == "curve-csv":
            cut = group.setup.parameters.max_p if group.setup.parameters.model == "anisotropic" else None
            curve = zip(
                answer["reach"]["distances"].tolist(), answer["reach"]["shares"].tolist(), strict=True
            )
            rows = [(far, share if cut is None or far < cut else 0) for far, share in curve]
            return csv_download("attenuation", ["distance", "share"], rows)
        return Response(answer | crowd_report(group.setup))


def _chart_table(picture: Picture) -> HttpResponse:
    """Every concept below the focus, including those that the chart folds away."""
    setup, shown = picture.group.setup, picture.shown
    rows = [
        (*setup.snapshot.describe(c).values(), int(setup.scope.level[c]), float(shown.values[c]), direct)
        for c in setup.scope.branch(picture.trail[-1]).tolist()
        for direct in ["yes" if shown.is_direct[c] else "no"]
    ]
    return csv_download("interest", ["concept", "label", "level", "value", "own_feedback"], rows)


def _table(name: str, header: list[str], rows: list[dict[str, Any]]) -> HttpResponseBase:
    return csv_download(name, header, ([row[column] for column in header] for row in rows))
