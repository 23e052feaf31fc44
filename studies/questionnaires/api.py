"""The researcher's API calls."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.access import Ability
from core.api import validated
from core.links import public_url
from ontology_admin.access import OntologyAPIView
from ontology_admin.snapshot import snapshot_of
from studies.lab.api import RunStartedSerializer
from studies.models import Questionnaire
from studies.questionnaires import managing, results
from studies.questionnaires.concepts import below, surviving
from studies.questionnaires.ratings import erase

SETTINGS = ["title", "intro", "consent", *Questionnaire.MEANING, "order", "ask", "is_open", "concepts"]
CSV = {(200, "text/csv"): OpenApiTypes.STR}


class AskedConceptSerializer(serializers.Serializer[None]):
    def get_fields(self) -> dict[str, Any]:
        return {name: serializers.CharField() for name in ("concept", "label", "parent")}


class QuestionnaireSettingsSerializer(serializers.ModelSerializer[Questionnaire]):
    concepts = serializers.ListField(
        child=serializers.CharField(),
        min_length=1,
        max_length=limits.QUESTIONNAIRE_CONCEPTS,
        help_text="Ids or labels.",
    )

    class Meta:
        model = Questionnaire
        fields = SETTINGS
        extra_kwargs = {"ask": {"min_value": 1, "max_value": limits.QUESTIONNAIRE_CONCEPTS}}


class QuestionnaireSerializer(serializers.ModelSerializer[Questionnaire]):
    concepts = serializers.SerializerMethodField(help_text="Ids, after any merges and removals.")
    cohort = serializers.CharField(allow_null=True, help_text="The name of the respondents' cohort.")
    url = serializers.CharField(source="get_absolute_url", help_text="The page of its results.")
    link = serializers.SerializerMethodField(help_text="For participants.")

    class Meta:
        model = Questionnaire
        fields = ["id", *SETTINGS, "cohort", "created", "url", "link"]

    def get_concepts(self, questionnaire: Questionnaire) -> list[str]:
        snapshot = snapshot_of(questionnaire.ontology)
        return [snapshot.ids[key] for key in surviving(snapshot, questionnaire.concepts)]

    def get_link(self, questionnaire: Questionnaire) -> str:
        return public_url(self.context["request"], questionnaire.public_path)


class BelowSerializer(serializers.Serializer[None]):
    concept = serializers.CharField()
    take = serializers.ChoiceField(["leaves", "children"])


@extend_schema(tags=["questionnaires"])
class QuestionnaireView(OntologyAPIView):
    reading = writing = Ability.SEE_PEOPLE

    def find(self, pk: int) -> Questionnaire:
        return get_object_or_404(self.ontology.questionnaires, pk=pk)

    def describe(self, questionnaire: Questionnaire) -> Any:
        return QuestionnaireSerializer(questionnaire, context={"request": self.request}).data


class QuestionnairesAPI(QuestionnaireView):
    @extend_schema(responses=QuestionnaireSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every questionnaire, newest first."""
        return Response([self.describe(one) for one in self.ontology.questionnaires.select_related("cohort")])

    @extend_schema(request=QuestionnaireSettingsSerializer, responses={201: QuestionnaireSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make a questionnaire. Its link works at once unless `is_open` is false."""
        changes = validated(QuestionnaireSettingsSerializer, request.data)
        made = managing.save_questionnaire(Questionnaire(ontology=self.ontology), changes)
        return Response(self.describe(made), status=201)


class QuestionnaireAPI(QuestionnaireView):
    @extend_schema(responses=QuestionnaireSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """A questionnaire's settings and link."""
        return Response(self.describe(self.find(pk)))

    @extend_schema(request=QuestionnaireSettingsSerializer, responses=QuestionnaireSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Change, close or reopen it. While it has respondents, changing the question or scale gives 409."""
        changes = QuestionnaireSettingsSerializer(data=request.data, partial=True)
        changes.is_valid(raise_exception=True)
        return Response(self.describe(managing.save_questionnaire(self.find(pk), changes.validated_data)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Delete it with its respondents, their ratings and their cohort."""
        managing.delete_questionnaire(self.find(pk), request.user)
        return Response(status=204)


class BelowAPI(QuestionnaireView):
    @extend_schema(parameters=[BelowSerializer], responses=AskedConceptSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """A concept's children, or all the leaves below it, to put in a questionnaire."""
        query, snapshot = validated(BelowSerializer, request.query_params), snapshot_of(self.ontology)
        keys = below(snapshot, query["concept"], leaves=query["take"] == "leaves")
        return Response([snapshot.describe_with_parent(key) for key in keys])


class ResultsAPI(QuestionnaireView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """How many `started` and `finished`, and for each of `concepts` its `counts` along `points`."""
        return Response(results.summarise(self.find(pk)))


class AnswersAPI(QuestionnaireView):
    @extend_schema(responses=CSV)
    def get(self, request: Request, slug: str, pk: int) -> HttpResponse:
        """Every answer, as CSV."""
        return results.answers_csv(self.find(pk))


class RespondentsAPI(QuestionnaireView):
    @extend_schema(responses=CSV)
    def get(self, request: Request, slug: str, pk: int) -> HttpResponse:
        """Every respondent with the time and text of their consent, as CSV."""
        return results.respondents_csv(self.find(pk))


class RespondentAPI(QuestionnaireView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int, person: str) -> Response:
        """Delete one respondent's consent, answers and ratings."""
        respondents = self.find(pk).respondents.filter(pseudonym=person)
        get_object_or_404(respondents)
        erase(self.ontology, respondents, request.user)
        return Response(status=204)


class EvaluateAPI(QuestionnaireView):
    @extend_schema(request=None, responses={202: RunStartedSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Make ratings of unfinished answers too, and start an evaluation of its respondents' ratings."""
        run = managing.evaluate(self.find(pk), request.user)
        return Response({"job": run.job_id, "run": run.pk}, status=202)
