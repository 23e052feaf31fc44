"""What the participants' pages call. These are no part of the API: they take a link's session."""

from functools import cached_property
from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core import limits
from core.api import validated
from core.errors import InputError
from core.throttle import Throttle
from propagation.models import Item, Person
from recommender.classifying import propose_correction
from recommender.participants import adding, cards, drawing, opinions
from recommender.participants.topics import list_topics, topic_key
from recommender.participants.visits import visitor
from recommender.recommending import address_of, mail_is_configured, set_subscription
from recommender.recommending.choosing import Adviser
from recommender.recommending.subscriptions import ask_to_confirm, unconfirmed_address_of

CALLS = Throttle("participants' calls", most=300, seconds=60)
PAPERS = Throttle("participants' papers", most=30, seconds=3600)
ADDRESSES = Throttle("participants' addresses", most=10, seconds=86_400)


def _text(length: int = limits.ID_LENGTH) -> Any:
    return serializers.CharField(default="", allow_blank=True, max_length=length)


class Count(serializers.Serializer[None]):
    count = serializers.IntegerField(default=10, min_value=1, max_value=30)


class Search(serializers.Serializer[None]):
    q = _text(1000)
    topic = _text()
    personal = serializers.BooleanField(default=False)
    offset = serializers.IntegerField(default=0, min_value=0, max_value=2**31)


class Said(serializers.Serializer[None]):
    verdict = serializers.ChoiceField(opinions.VERDICTS, required=False, allow_blank=True)
    quality = serializers.IntegerField(required=False, min_value=1, max_value=5)
    topic = _text()


class Span(serializers.Serializer[None]):
    span = serializers.ChoiceField(list(drawing.DAYS_BACK), default="months")


class Bar(serializers.Serializer[None]):
    topic = serializers.CharField(max_length=limits.ID_LENGTH)
    level = serializers.FloatField()
    start = serializers.DateField()
    end = serializers.DateField()


class Paper(serializers.Serializer[None]):
    topic = serializers.CharField(max_length=limits.ID_LENGTH)
    file = serializers.FileField(required=False)
    url = _text(2000)


class Address(serializers.Serializer[None]):
    address = serializers.CharField(max_length=1000)


class OwnCall(APIView):
    schema = None
    authentication_classes = [SessionAuthentication]
    permission_classes = []
    person: Person

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.person = visitor(request._request, kwargs["me"])
        SessionAuthentication().enforce_csrf(request)  # which it does by itself only for accounts
        self.spend(CALLS)

    def spend(self, throttle: Throttle) -> None:
        if wait := throttle.hit(str(self.person.pk)):
            raise Throttled(detail=f"That was a lot at once. Please try again in {wait // 60 + 1} min.")

    @cached_property
    def adviser(self) -> Adviser:
        return Adviser(self.person.ontology, self.person)


class Suggestions(OwnCall):
    def get(self, request: Request, me: int) -> Response:
        shown = cards.recommended(self.adviser, validated(Count, request.query_params)["count"])
        return Response({"items": shown, "known": bool(self.adviser.top_topics())})


class Results(OwnCall):
    def get(self, request: Request, me: int) -> Response:
        asked = validated(Search, request.query_params)
        found = cards.searched(self.adviser, asked["q"], asked["topic"], asked["personal"], asked["offset"])
        key = topic_key(self.adviser.treatment, asked["topic"]) if asked["topic"] else None
        return Response(found | {"topic": None if key is None else self.adviser.snapshot.describe(key)})


class Topics(OwnCall):
    def get(self, request: Request, me: int) -> Response:
        asked = validated(Search, request.query_params)
        return Response(list_topics(self.adviser.treatment, asked["q"], asked["topic"], asked["offset"]))


class Opinion(OwnCall):
    def post(self, request: Request, me: int, item_id: int) -> Response:
        said, person = validated(Said, request.data), self.person
        item = get_object_or_404(Item.objects.published(person.ontology_id), pk=item_id)
        answer = {}
        if said["topic"]:
            key = topic_key(self.adviser.treatment, said["topic"])
            answer["corrected"] = propose_correction(person.ontology, item, key, person) is not None
        if "verdict" in said:
            opinions.give_verdict(person, item, said["verdict"])
        if "quality" in said:
            opinions.give_quality(person, item, said["quality"])
        return Response(answer)


class Graph(OwnCall):
    def get(self, request: Request, me: int) -> Response:
        return Response(drawing.graph(self.adviser, validated(Span, request.query_params)["span"]))


class Bars(OwnCall):
    def post(self, request: Request, me: int) -> Response:
        bar = drawing.draw(self.adviser.treatment, self.person, **validated(Bar, request.data))
        return Response({"id": bar.pk}, status=201)


class OneBar(OwnCall):
    def delete(self, request: Request, me: int, bar: int) -> Response:
        drawing.erase(self.adviser.treatment, self.person, bar)
        return Response(status=204)


class Papers(OwnCall):
    def post(self, request: Request, me: int) -> Response:
        given = validated(Paper, request.data)
        topic = topic_key(self.adviser.treatment, given["topic"])
        if ("file" in given) == bool(given["url"]):
            raise InputError("Please give either a file or a web address.")
        self.spend(PAPERS)
        if given["url"]:
            return Response(adding.add_address(self.person, given["url"], topic))
        return Response(adding.add_file(self.person, given["file"], topic))


class Fetching(OwnCall):
    def get(self, request: Request, me: int, job: int) -> Response:
        return Response(adding.outcome_of(self.person, job))


class Mail(OwnCall):
    def put(self, request: Request, me: int) -> Response:
        if not mail_is_configured():
            raise InputError("This site does not send e-mail.")
        address = validated(Address, request.data)["address"]
        self.spend(ADDRESSES)
        ask_to_confirm(self.person, address)
        return Response(
            {"address": address_of(self.person), "unconfirmed": unconfirmed_address_of(self.person)}
        )

    def delete(self, request: Request, me: int) -> Response:
        set_subscription(self.person, None)
        return Response({"address": ""})
