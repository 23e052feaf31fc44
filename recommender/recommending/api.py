"""API calls for recommendations, similar people, re-ranking, clicks and the daily run."""

from dataclasses import replace
from typing import Any

from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability, require
from core.api import validated
from core.downloads import audited, csv_download
from core.jobs.views import JobStartedSerializer
from core.links import public_url
from ontology_admin.access import OntologyAPIView
from propagation.imports.writer import keys_of
from propagation.models import Item, Person
from propagation.profiles.queries import subject_of
from recommender.models.recommending import Channel
from recommender.ranking import METHODS
from recommender.recommending.choosing import MOST_RECOMMENDED, MOST_RERANKED, Adviser, Recommendation
from recommender.recommending.daily import LIST_COLUMNS, everyones_lists, latest_job, start_daily_run
from recommender.recommending.rankers import usable_run
from recommender.recommending.tracking import CLICKS, click_path, log_click, log_showing
from recommender.recommending.treatments import default_treatment, treatment_of


class PersonQuery(serializers.Serializer[None]):
    person = serializers.CharField(help_text="A person's id.")

    def get_fields(self) -> dict[str, Any]:
        text = "A context's name, in place of the person's own treatment. Needs the role to see people."
        return super().get_fields() | {"context": serializers.CharField(required=False, help_text=text)}


class SimilarQuery(PersonQuery):
    count = serializers.IntegerField(default=10, min_value=1, max_value=MOST_RECOMMENDED)


class RecommendationsQuery(SimilarQuery):
    method = serializers.ChoiceField(
        list(METHODS), required=False, help_text="Default: the person's own. Needs the role to see people."
    )


class RerankSerializer(PersonQuery):
    items = serializers.ListField(child=serializers.CharField(), max_length=MOST_RERANKED, help_text="Ids.")


class ClickSerializer(serializers.Serializer[None]):
    person = serializers.CharField()
    item = serializers.CharField()
    channel = serializers.ChoiceField(Channel.values, default=Channel.PAGE.value)


class RecommendationSerializer(serializers.Serializer[None]):
    item = serializers.CharField()
    title = serializers.CharField()
    url = serializers.CharField()
    topic = serializers.CharField(allow_null=True)
    topic_label = serializers.CharField(allow_null=True)
    score = serializers.FloatField()
    reason = serializers.CharField()
    link = serializers.CharField(required=False, help_text="Logs the click, then leads to the item.")


RECOMMENDED = inline_serializer(
    "Recommended", {"method": serializers.CharField(), "items": RecommendationSerializer(many=True)}
)


def _row(chosen: Recommendation) -> dict[str, Any]:
    item, topic = chosen.item, {"topic": chosen.topic_id or None, "topic_label": chosen.topic_label or None}
    named = {"item": item.ident, "title": item.title, "url": item.url}
    return named | topic | {"score": chosen.score, "reason": chosen.reason}


class PersonalAPIView(OntologyAPIView):
    """For researchers, and for an account's own person."""

    reading = writing = Ability.ENTER

    def person(self, asked: dict[str, Any]) -> Person:
        person = subject_of(self.ontology, {"person": asked["person"]}, self.request.user, self.abilities)
        assert isinstance(person, Person)
        return person

    def adviser(self, asked: dict[str, Any], *, serving: bool = False) -> Adviser:
        person = self.person(asked)
        if "context" in asked or "method" in asked:  # or a participant could step out of their trial group
            require(self.abilities, Ability.SEE_PEOPLE)
        if "context" in asked:
            treatment = default_treatment(self.ontology, asked["context"])
        else:
            looking = not serving and person.account_id != self.request.user.pk
            treatment = treatment_of(self.ontology, person, looking=looking)
        return Adviser(
            self.ontology, person, replace(treatment, method=asked.get("method", treatment.method))
        )


@extend_schema(tags=["recommendations"])
class RecommendationsAPI(PersonalAPIView):
    @extend_schema(parameters=[RecommendationsQuery], responses=RECOMMENDED)
    def get(self, request: Request, slug: str) -> Response:
        """Items that the person has not seen, each with its reason. Looking logs nothing."""
        asked = validated(RecommendationsQuery, request.query_params)
        adviser = self.adviser(asked)
        rows = [_row(chosen) for chosen in adviser.recommend(count=asked["count"])]
        return Response({"method": adviser.treatment.method, "items": rows})

    @extend_schema(request=RecommendationsQuery, responses=RECOMMENDED)
    def post(self, request: Request, slug: str) -> Response:
        """The same list, logged as shown to the person. Each item gets a `link` that logs its click."""
        asked = validated(RecommendationsQuery, request.data)
        adviser = self.adviser(asked, serving=True)
        chosen = adviser.recommend(count=asked["count"])
        links = map(click_path, log_showing(adviser.person, chosen, Channel.PAGE))
        rows = [
            _row(each) | {"link": public_url(request, link)} for each, link in zip(chosen, links, strict=True)
        ]
        return Response({"method": adviser.treatment.method, "items": rows})


class RerankAPI(PersonalAPIView):
    token_scope = "read"

    @extend_schema(
        tags=["recommendations"],
        request=RerankSerializer,
        responses=inline_serializer(
            "Reranked", {"items": RecommendationSerializer(many=True), "unknown": serializers.ListField()}
        ),
    )
    def post(self, request: Request, slug: str) -> Response:
        """Order a list of items for a person, seen ones included. Ids that no item has are `unknown`."""
        asked = validated(RerankSerializer, request.data)
        adviser, idents = self.adviser(asked), list(dict.fromkeys(asked["items"]))
        keys = keys_of(self.ontology.items.filter(batch__version__isnull=False), idents)
        ordered = adviser.rerank(keys[ident] for ident in idents if ident in keys)
        unknown = [ident for ident in idents if ident not in keys]
        return Response({"items": list(map(_row, ordered)), "unknown": unknown})


class ClicksAPI(PersonalAPIView):
    token_scope = "feedback"

    @extend_schema(
        tags=["recommendations"],
        request=ClickSerializer,
        responses={
            201: inline_serializer("Clicked", {"position": serializers.IntegerField(allow_null=True)})
        },
    )
    def post(self, request: Request, slug: str) -> Response:
        """Log that a person opened an item. It also counts as a `follow` or, from search, a `browse`."""
        asked = validated(ClickSerializer, request.data)
        person = self.person(asked)
        item = (
            Item.objects.published(self.ontology.pk)
            .filter(ontology=self.ontology, ident=asked["item"])
            .first()
        )
        if item is None:
            raise Http404(f"There is no item “{asked['item']}”.")
        if wait := CLICKS.hit(str(person.pk)):
            raise Throttled(wait)
        return Response({"position": log_click(person, item, asked["channel"]).position}, status=201)


class SimilarPeopleAPI(PersonalAPIView):
    reading = Ability.SEE_PEOPLE

    @extend_schema(
        tags=["recommendations"],
        parameters=[SimilarQuery],
        responses=inline_serializer(
            "SimilarPeople",
            {
                "people": serializers.ListField(
                    help_text="Each has `person`, `correlation` and `shared_topics`."
                )
            },
        ),
    )
    def get(self, request: Request, slug: str) -> Response:
        """The people whose profiles correlate most with this person's, by Pearson's r."""
        asked = validated(SimilarQuery, request.query_params)
        similar = self.adviser(asked).similar_people(asked["count"])
        return Response({"people": [each._asdict() | {"person": each.person.ident} for each in similar]})


@extend_schema(tags=["recommendations"])
class DailyRunAPI(OntologyAPIView):
    reading = writing = Ability.SEE_PEOPLE

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """When the daily run last `computed` its results, their size, and its latest `job`."""
        run, job = usable_run(self.ontology), latest_job(self.ontology)
        sizes = {name: size for name, size in run.summary.items() if name != "encounters"} if run else {}
        return Response({"computed": run and run.computed, "job": job and job.pk, **sizes})

    @extend_schema(request=None, responses={202: JobStartedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Do the daily run now."""
        return Response({"job": start_daily_run(self.ontology).pk}, status=202)


class EveryonesListsAPI(OntologyAPIView):
    reading = Ability.SEE_PEOPLE

    @extend_schema(tags=["recommendations"], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str) -> HttpResponse:
        """Everybody's ten items from the latest daily run, as CSV."""
        table = csv_download(f"{slug}-recommendations", LIST_COLUMNS, everyones_lists(self.ontology))
        return audited(table, "everyone's recommendations", self.ontology)
