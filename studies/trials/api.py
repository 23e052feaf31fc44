"""The researcher's API calls."""

from typing import Any

from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from core.downloads import audited, csv_download
from core.errors import ConflictError
from ontology_admin.access import OntologyAPIView
from propagation.engine import CHOICES
from propagation.people.events import moment
from propagation.profiles.roster import EVERYONE
from recommender.ranking import METHODS
from studies.models import Trial, TrialGroup
from studies.models.trials import HEAD_COUNT
from studies.trials import managing, results

CSV = {(200, "text/csv"): OpenApiTypes.STR}


class StrictSerializer(serializers.Serializer[None]):
    """A misspelt setting would silently leave two groups alike for a whole trial."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := data.keys() - self.fields.keys()):
            problem = f"There is no such setting. There are: {', '.join(self.fields)}."
            raise serializers.ValidationError({min(unknown): problem})
        return super().to_internal_value(data)


class GroupPlanSerializer(StrictSerializer):
    def get_fields(self) -> dict[str, Any]:
        return {
            "name": serializers.CharField(max_length=60),
            "context": serializers.CharField(required=False, help_text="Its settings are copied."),
            "model": serializers.ChoiceField(CHOICES["model"], required=False, allow_blank=True),
            "parameters": serializers.DictField(required=False, help_text="Laid over the context's."),
            "method": serializers.CharField(
                required=False, help_text=f"The recommender: {', '.join(METHODS)}."
            ),
            "flat": serializers.BooleanField(default=False, help_text="No interest passes between topics."),
            "may_draw": serializers.BooleanField(
                default=True, help_text="People see and draw their profile."
            ),
        }


class TrialWordsSerializer(StrictSerializer):
    name = serializers.CharField(max_length=100, required=False)
    description = serializers.CharField(max_length=5000, required=False, allow_blank=True)


class TrialPlanSerializer(TrialWordsSerializer):
    name = serializers.CharField(max_length=100)
    cohort = serializers.CharField(default=EVERYONE, help_text="A saved cohort or ATTRIBUTE=VALUE.")
    seed = serializers.IntegerField(min_value=0, max_value=managing.LARGEST_SEED, required=False)
    groups = GroupPlanSerializer(many=True)


class TrialGroupSerializer(serializers.ModelSerializer[TrialGroup]):
    people = serializers.IntegerField()

    class Meta:
        model = TrialGroup
        fields = [
            "name",
            "people",
            "context",
            "surface",
            "parameters",
            "weights",
            "method",
            "flat",
            "may_draw",
        ]


class MomentField(serializers.DateTimeField):
    def to_representation(self, value: Any) -> Any:
        return super().to_representation(moment(value))


class TrialSerializer(serializers.ModelSerializer[Trial]):
    groups = TrialGroupSerializer(many=True)
    started = MomentField()
    ended = MomentField(allow_null=True)
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    people_erased = serializers.IntegerField(help_text="People who took part, and whose data is gone.")

    class Meta:
        model = Trial
        fields = [
            "id",
            "name",
            "description",
            "cohort",
            "seed",
            "revision",
            "started",
            "ended",
            "groups",
            "people_erased",
            "url",
        ]


class TrialFiguresSerializer(serializers.Serializer[None]):
    result = serializers.DictField(allow_null=True, help_text="`verdict`, `weeks`, `groups` and `measures`.")
    is_current = serializers.BooleanField(help_text="False if there has been activity since `result.as_of`.")
    job = serializers.IntegerField(allow_null=True, help_text="Follow it at jobs/ID/, then ask again.")


@extend_schema(tags=["trials"])
class TrialView(OntologyAPIView):
    reading = writing = Ability.SEE_PEOPLE

    def find(self, pk: int) -> Trial:
        return get_object_or_404(self.ontology.trials, pk=pk)


class TrialsAPI(TrialView):
    @extend_schema(operation_id="trials_list", responses=TrialSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """All trials, oldest first."""
        groups = Prefetch("groups", TrialGroup.objects.annotate(**HEAD_COUNT).order_by("pk"))
        trials = self.ontology.trials.defer("result").prefetch_related(groups)
        return Response(TrialSerializer(trials, many=True).data)

    @extend_schema(request=TrialPlanSerializer, responses={201: TrialSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Start a trial now: pin the revision and the groups' settings, and assign the cohort's people."""
        plan = validated(TrialPlanSerializer, request.data)
        trial = managing.start_trial(self.ontology, **plan, user=request.user)
        return Response(TrialSerializer(trial).data, status=201)


class TrialAPI(TrialView):
    @extend_schema(responses=TrialSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """A trial with its groups' pinned settings."""
        return Response(TrialSerializer(self.find(pk)).data)

    @extend_schema(request=TrialWordsSerializer, responses=TrialSerializer)
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """Change the name or description. All else is fixed."""
        self.ontology.trials.filter(pk=pk).update(**validated(TrialWordsSerializer, request.data))
        return self.get(request, slug, pk)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Delete an ended trial and its assignments. People and their feedback stay."""
        managing.delete_trial(self.find(pk))
        return Response(status=204)


class EndAPI(TrialView):
    @extend_schema(request=None, responses=TrialSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """End the trial for good. Its figures stay."""
        managing.end_trial(trial := self.find(pk))
        return Response(TrialSerializer(trial).data)


class FiguresAPI(TrialView):
    @extend_schema(responses={200: TrialFiguresSerializer, 202: TrialFiguresSerializer})
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """Every measure by group and week, and the comparison. 202 while a job computes newer ones."""
        return _answer(results.figures_of(self.find(pk)))

    @extend_schema(request=None, responses={200: TrialFiguresSerializer, 202: TrialFiguresSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """The same, but a large trial is computed again however recent its figures are."""
        return _answer(results.figures_of(self.find(pk), refresh=True))


class FiguresCSV(TrialView):
    @extend_schema(responses=CSV)
    def get(self, request: Request, slug: str, pk: int) -> HttpResponse:
        """A row for each measure, group and period, with its 95% interval."""
        result = results.figures_of(self.find(pk)).result
        if result is None:
            raise ConflictError("The figures are not computed yet. Ask again when their job is done.")
        return csv_download(f"trial-{pk}-figures", results.FIGURE_COLUMNS, results.figure_rows(result))


class AssignmentsCSV(TrialView):
    @extend_schema(responses=CSV)
    def get(self, request: Request, slug: str, pk: int) -> HttpResponse:
        """Who is in which group, and since when."""
        rows = results.assignment_rows(self.find(pk))
        table = csv_download(f"trial-{pk}-assignments", results.ASSIGNMENT_COLUMNS, rows)
        return audited(table, f"the assignments of trial {pk}", self.ontology)


def _answer(figures: results.Figures) -> Response:
    job = figures.job
    body = {"result": figures.result, "is_current": figures.is_current, "job": job and job.pk}
    return Response(body, status=202 if job and not job.is_finished else 200)
