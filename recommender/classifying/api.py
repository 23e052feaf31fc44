"""API calls on the classifier and on corrections."""

import math
from typing import Any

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
from propagation.models import Item, Person
from recommender.classifier import METHODS
from recommender.classifier.classifying import known_method
from recommender.classifying import corrections, figures, lists
from recommender.classifying.training import start_training
from recommender.models.classifying import Classification

TAGS = ["classifier"]


def _rows(text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.DictField(), help_text=text)


class ClassifierSettingsSerializer(serializers.Serializer[None]):
    method = serializers.CharField(required=False, help_text=f"One of {', '.join(METHODS)}.")
    min_confidence = serializers.FloatField(
        min_value=0, max_value=1, required=False, help_text="Below this, an item is left untagged."
    )
    automatic = serializers.BooleanField(
        required=False, help_text="Whether changes start a run by themselves."
    )

    def validate_method(self, value: str) -> str:
        return known_method(value)

    def validate_min_confidence(self, value: float) -> float:
        if math.isnan(value):
            raise serializers.ValidationError("Give a number from 0 to 1.")
        return value


class ClassifierSerializer(ClassifierSettingsSerializer):
    trained = serializers.DateTimeField(allow_null=True)
    stale = serializers.BooleanField(help_text="Whether items, concepts or settings have changed since.")
    job = serializers.IntegerField(allow_null=True, help_text="The run that is under way.")
    error = serializers.CharField(help_text="Why the last run failed, if it did.")
    examples = serializers.IntegerField()
    concepts = serializers.IntegerField(help_text="How many have examples.")
    tagged = serializers.IntegerField(help_text="Items with a machine tag.")
    untagged = serializers.IntegerField()
    proposals = serializers.IntegerField()
    validation = serializers.DictField(
        allow_null=True,
        help_text="`accuracy`, `coverage`, both at other `thresholds`, `confusions`, `hardest`.",
    )
    short = _rows("The first concepts with fewer than `enough_examples`.")
    short_count = serializers.IntegerField()
    enough_examples = serializers.IntegerField()
    corrected = _rows("The concepts that people most often correct, and what they say `instead`.")


class ClassifierPageSerializer(serializers.Serializer[None]):
    limit = serializers.IntegerField(min_value=1, max_value=200, default=20)
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)


class ClassifierQueueSerializer(ClassifierPageSerializer):
    concept = serializers.CharField(required=False, help_text="Only items whose best guess is this concept.")
    q = serializers.CharField(default="", max_length=200, help_text="Words that the title must contain.")


class ClassifierListSerializer(serializers.Serializer[None]):
    count = serializers.IntegerField()
    items = _rows("`item`, its `page`, `title`, `excerpt`, `tags` and the classifier's `choices`.")


class CorrectedItemSerializer(serializers.Serializer[None]):
    item = serializers.CharField()


class CorrectionSerializer(CorrectedItemSerializer):
    concept = serializers.CharField()


class ProposedCorrectionSerializer(CorrectionSerializer):
    person = serializers.CharField()


class CorrectionDecisionSerializer(serializers.Serializer[None]):
    accept = serializers.BooleanField()


def _page(query: dict[str, Any]) -> slice:
    return slice(query["offset"], query["offset"] + query["limit"])


class CuratorAPIView(OntologyAPIView):
    writing = Ability.EDIT

    def item(self, ident: str) -> Item:
        if item := Item.objects.published(self.ontology.pk).filter(ident=ident).first():
            return item
        raise InputError(f"There is no item “{ident}”.")

    def concept(self, name: str) -> int:
        return snapshot_of(self.ontology).names.resolve(name)


class ClassifierAPI(CuratorAPIView):
    @extend_schema(tags=TAGS, responses=ClassifierSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Settings, counts, cross-validated quality, and the concepts that need attention."""
        return Response(figures.overview(self.ontology))

    @extend_schema(tags=TAGS, request=ClassifierSettingsSerializer, responses=ClassifierSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change settings. They apply from the next run."""
        changes = validated(ClassifierSettingsSerializer, request.data)
        Classification.objects.update_or_create(ontology=self.ontology, defaults=changes)
        return self.get(request, slug)


class TrainingAPI(CuratorAPIView):
    @extend_schema(tags=TAGS, request=None, responses={202: JobStartedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Train, cross-validate, and replace all machine tags."""
        return Response({"job": start_training(self.ontology).pk}, status=202)


class QueueAPI(CuratorAPIView):
    @extend_schema(tags=TAGS, parameters=[ClassifierQueueSerializer], responses=ClassifierListSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The items that people have not tagged, least certain first."""
        query = validated(ClassifierQueueSerializer, request.query_params)
        concept = self.concept(query["concept"]) if "concept" in query else None
        return Response(lists.least_certain(self.ontology, _page(query), concept=concept, words=query["q"]))


class CorrectionsAPI(CuratorAPIView):
    @extend_schema(tags=TAGS, parameters=[ClassifierPageSerializer], responses=ClassifierListSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The corrections in force, newest first."""
        query = validated(ClassifierPageSerializer, request.query_params)
        return Response(lists.corrections_in_force(self.ontology, _page(query)))

    @extend_schema(tags=TAGS, request=CorrectionSerializer, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Make an item an example of this concept alone. No import or run changes that."""
        said = validated(CorrectionSerializer, request.data)
        corrections.correct(
            self.ontology, self.item(said["item"]), self.concept(said["concept"]), request.user
        )
        return Response(status=204)

    @extend_schema(tags=TAGS, parameters=[CorrectedItemSerializer], responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Take an item's correction back."""
        query = validated(CorrectedItemSerializer, request.query_params)
        corrections.take_back(self.ontology, self.item(query["item"]))
        return Response(status=204)


class ProposalsAPI(CuratorAPIView):
    writing = Ability.IMPORT

    @extend_schema(tags=TAGS, parameters=[ClassifierPageSerializer], responses=ClassifierListSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Participants' waiting corrections, each with its `id`, what is `said`, and by how many `people`."""
        query = validated(ClassifierPageSerializer, request.query_params)
        return Response(lists.proposals(self.ontology, _page(query)))

    @extend_schema(
        tags=TAGS,
        request=ProposedCorrectionSerializer,
        responses=inline_serializer("CorrectionProposed", {"id": serializers.IntegerField(allow_null=True)}),
    )
    def post(self, request: Request, slug: str) -> Response:
        """Pass on a person's correction. `id` is null if the item already has that concept."""
        said = validated(ProposedCorrectionSerializer, request.data)
        person = Person.objects.published(self.ontology.pk).filter(ident=said["person"]).first()
        if person is None:
            raise InputError(f"There is no person “{said['person']}”.")
        item, concept = self.item(said["item"]), self.concept(said["concept"])
        proposal = corrections.propose_correction(self.ontology, item, concept, person)
        return Response({"id": proposal and proposal.pk})


class DecisionAPI(CuratorAPIView):
    @extend_schema(
        tags=TAGS,
        operation_id="ontologies_classifier_proposals_decide",
        request=CorrectionDecisionSerializer,
        responses={204: None},
    )
    def post(self, request: Request, slug: str, proposal_id: int) -> Response:
        """Accept or refuse a proposal, and all that say the same."""
        accept = validated(CorrectionDecisionSerializer, request.data)["accept"]
        corrections.decide(self.ontology, proposal_id, accept=accept, user=request.user)
        return Response(status=204)
