"""API calls on one person. They are open to roles that see people, and to that person's own account."""

from typing import Any, cast

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.access import Ability
from core.api import validated
from core.downloads import audited, csv_download
from ontology_admin.access import OntologyAPIView
from propagation.calibration.showing import CrowdSerializer, crowd_report
from propagation.engine.arrays import ints
from propagation.models import Person
from propagation.people import branches, interests
from propagation.people.events import EFFECTS, PLAIN_FIELDS, describe_events, events_of, moment
from propagation.people.queries import AS_CSV, PageQuery, SetupQuery, wants_csv
from propagation.profiles.groups import Group
from propagation.profiles.queries import saved_setup, subject_of
from propagation.profiles.setup import Setup


class PersonQuery(SetupQuery):
    person = serializers.CharField(trim_whitespace=False, max_length=limits.ID_LENGTH)


class EventsQuery(PersonQuery, PageQuery):
    pass


class LevelQuery(PersonQuery):
    level = serializers.IntegerField(default=None, min_value=0, help_text="Only concepts at this level.")


class InterestsQuery(LevelQuery):
    top = serializers.IntegerField(default=10, min_value=1, max_value=1000)


class TimelineQuery(LevelQuery):
    concept = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False, max_length=limits.ID_LENGTH),
        default=list,
        max_length=interests.MOST_LINES,
        help_text="Repeat it for several. By default, the person's top interests.",
    )


@extend_schema(tags=["people"])
class PersonAPIView(OntologyAPIView):
    reading = Ability.ENTER

    def read(self, query: type[PersonQuery]) -> tuple[dict[str, Any], Setup, Person]:
        asked = validated(query, self.request.query_params)
        person = subject_of(self.ontology, asked, self.request.user, self.abilities)
        return asked, saved_setup(self.ontology, asked), cast(Person, person)


class PersonEventsAPI(PersonAPIView):
    @extend_schema(
        parameters=[EventsQuery, AS_CSV],
        responses=inline_serializer(
            "PersonEvents",
            {
                "count": serializers.IntegerField(),
                "events": serializers.ListField(help_text=f"`effect` is one of: {', '.join(EFFECTS)}."),
            },
        ),
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """A person's events, newest first, each with its effect in the context. The CSV has all of them."""
        asked, setup, person = self.read(EventsQuery)
        if wants_csv(request):
            header = ["time", *PLAIN_FIELDS, "item", "title", "effect"]
            rows = (
                [*(event[name] for name in header), "; ".join(c["label"] for c in event["concepts"])]
                for event in describe_events(setup, person)
            )
            table = csv_download("events", [*header, "concepts"], rows)
            return audited(table, "one person's events", self.ontology)
        page = describe_events(setup, person, slice(asked["offset"], asked["offset"] + asked["limit"]))
        return Response({"count": events_of(person).count(), "events": list(page)})


class PersonInterestsAPI(PersonAPIView):
    @extend_schema(
        parameters=[InterestsQuery, AS_CSV],
        responses=inline_serializer(
            "PersonInterests",
            {
                "deepest": serializers.IntegerField(help_text="The context's largest level."),
                "interests": serializers.ListField(help_text="Positive, highest first."),
                "dislikes": serializers.ListField(help_text="Negative, lowest first."),
                "crowd": CrowdSerializer(required=False),
            },
        ),
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """A person's strongest interests and dislikes. `direct` marks concepts with feedback of their own."""
        asked, setup, person = self.read(InterestsQuery)
        group = Group(setup, person)
        direct = set(group.evidence.direct(0).tolist())

        def listed(sign: int) -> list[dict[str, Any]]:
            keys = interests.strongest(group, asked["level"], asked["top"], sign).tolist()
            return [
                {**concept, "interest": float(group.profile.interest[key]), "direct": key in direct}
                for key, concept in zip(keys, branches.describe(setup, keys), strict=True)
            ]

        liked, disliked = listed(1), listed(-1)
        if wants_csv(request):
            header = ["concept", "label", "level", "interest"]
            table = csv_download(
                "interests", header, ([r[n] for n in header] for r in liked + disliked[::-1])
            )
            return audited(table, "one person's interests", self.ontology)
        answer = {"deepest": setup.scope.deepest, "interests": liked, "dislikes": disliked}
        return Response(answer | crowd_report(setup))


class PersonTimelineAPI(PersonAPIView):
    @extend_schema(
        parameters=[TimelineQuery, AS_CSV],
        responses=inline_serializer(
            "PersonTimeline",
            {
                "times": serializers.ListField(child=serializers.DateTimeField()),
                "concepts": serializers.ListField(help_text="Each has an `interest` for every time."),
                "crowd": CrowdSerializer(required=False),
            },
        ),
    )
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """A person's interest in a few concepts, from their first event on."""
        asked, setup, person = self.read(TimelineQuery)
        keys = ints(list(dict.fromkeys(setup.snapshot.names.resolve(name) for name in asked["concept"])))
        if not len(keys):
            keys = interests.strongest(Group(setup, person), asked["level"], interests.USUAL_LINES)
        moments, values = interests.over_time(setup, person, keys)
        times = list(map(moment, moments))
        described = zip(branches.describe(setup, keys), values.tolist(), strict=True)
        lines: list[dict[str, Any]] = [{**concept, "interest": row} for concept, row in described]
        if wants_csv(request):
            rows = (
                [time, line["concept"], line["label"], value]
                for line in lines
                for time, value in zip(times, line["interest"], strict=True)
            )
            table = csv_download("interest-over-time", ["time", "concept", "label", "interest"], rows)
            return audited(table, "one person's interests over time", self.ontology)
        return Response({"times": times, "concepts": lines} | crowd_report(setup))
