"""API calls of the Lab."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability, require
from core.api import validated
from core.downloads import audited, csv_download, download
from ontology_admin.access import OntologyAPIView
from propagation.profiles.queries import SETUP_PARAMETERS, saved_setup, what_if
from studies.evaluation.design import FLAT_HELP, ITEMS_HELP, OPTIONS, PROTOCOLS
from studies.lab.jobs import delete_run, repeat, start_evaluation
from studies.lab.live import live_accuracy
from studies.lab.presenting import report_html
from studies.lab.results import ADOPTABLE, adopt, paired_difference, people_of, runs_to_compare
from studies.lab.sampling import sample_for
from studies.models import Run

RUNS_LISTED = 200


class StartRunSerializer(serializers.Serializer[None]):
    kind = serializers.RegexField(
        "^(evaluation|sweep)$", default="evaluation", error_messages={"invalid": "Give evaluation or sweep."}
    )
    protocol = serializers.ChoiceField(list(PROTOCOLS), required=False, help_text="Default: the best fit.")
    parameters = serializers.DictField(required=False, help_text="Laid over the context's.")
    weights = serializers.DictField(required=False, help_text="Action weights, laid over the context's.")
    axes = serializers.DictField(
        child=serializers.ListField(max_length=200),
        required=False,
        help_text="For a sweep: the values to try of `k`, `c`, `max_p` or `sigma`.",
    )
    drop_flat = serializers.BooleanField(default=False, help_text=FLAT_HELP)
    on_items = serializers.BooleanField(default=False, help_text=ITEMS_HELP)

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        fields["context"] = serializers.CharField(required=False, help_text="A context's name.")
        for name, (_, _, title, about) in OPTIONS.items():
            kind = serializers.FloatField if name == "cut" else serializers.IntegerField
            fields[name] = kind(required=False, help_text=f"{title}. {about}")
        return fields


class RunStartedSerializer(serializers.Serializer[None]):
    job = serializers.IntegerField(help_text="Follow it at jobs/ID/.")
    run = serializers.IntegerField()


class RunSerializer(serializers.ModelSerializer[Run]):
    kind = serializers.CharField(help_text="`evaluation` or `sweep`.")
    state = serializers.CharField()
    url = serializers.CharField(source="get_absolute_url")
    people_erased = serializers.IntegerField(
        help_text="People whose data it used, and who have been erased since."
    )

    class Meta:
        model = Run
        fields = ["id", "kind", "state", "url", "job", "created", "repeats", "context_name", "surface",
                  "parameters", "weights", "design", "axes", "data", "people_erased"]  # fmt: skip


class RunWithResultSerializer(RunSerializer):
    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "result"]


class RepeatSerializer(serializers.Serializer[None]):
    exactly = serializers.BooleanField(default=True, help_text="On the run's own data, or else on today's.")


class AdoptSerializer(serializers.Serializer[None]):
    contender = serializers.ChoiceField(ADOPTABLE, required=False, help_text="Default: the run's first.")
    name = serializers.CharField(required=False, max_length=100, help_text="Of a new context to make.")


class LabAPIView(OntologyAPIView):
    reading = writing = Ability.SEE_PEOPLE

    def run(self, run_id: int) -> Run:
        return get_object_or_404(self.ontology.runs, pk=run_id)


def _started(run: Run) -> Response:
    return Response({"job": run.job_id, "run": run.pk}, status=202)


@extend_schema(tags=["lab"])
class RunsAPI(LabAPIView):
    @extend_schema(responses=RunSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The latest 200 evaluations and sweeps, without their results."""
        runs = self.ontology.runs.select_related("job").prefetch_related("ontology__erasures")
        return Response(RunSerializer(runs[:RUNS_LISTED], many=True).data)

    @extend_schema(request=StartRunSerializer, responses={202: RunStartedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Start an evaluation or a sweep."""
        return _started(
            start_evaluation(self.ontology, request.user, **validated(StartRunSerializer, request.data))
        )


@extend_schema(tags=["lab"])
class RunAPI(LabAPIView):
    @extend_schema(responses=RunWithResultSerializer)
    def get(self, request: Request, slug: str, run_id: int) -> Response:
        """A run. Its `result` is null until its job is done."""
        return Response(RunWithResultSerializer(self.run(run_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, run_id: int) -> Response:
        """Delete a run, and cancel its job."""
        delete_run(self.run(run_id))
        return Response(status=204)


class RepeatAPI(LabAPIView):
    @extend_schema(tags=["lab"], request=RepeatSerializer, responses={202: RunStartedSerializer})
    def post(self, request: Request, slug: str, run_id: int) -> Response:
        """Start a run with the same settings and seed."""
        return _started(repeat(self.run(run_id), request.user, **validated(RepeatSerializer, request.data)))


class AdoptAPI(LabAPIView):
    @extend_schema(
        tags=["lab"],
        request=AdoptSerializer,
        responses=inline_serializer(
            "Adopted", {"name": serializers.CharField(), "parameters": serializers.DictField()}
        ),
    )
    def post(self, request: Request, slug: str, run_id: int) -> Response:
        """Save a contender's parameters in the run's context, or in a new one."""
        require(self.abilities, Ability.TUNE)
        context = adopt(self.run(run_id), **validated(AdoptSerializer, request.data))
        return Response({"name": context.name, "parameters": context.parameters})


class PeopleAPI(LabAPIView):
    @extend_schema(tags=["lab"], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, run_id: int) -> HttpResponse:
        """Each person's measures for each contender, as CSV."""
        table = csv_download(f"{slug}-run-{run_id}-people", *people_of(self.run(run_id)))
        return audited(table, f"each person's scores in run {run_id}", self.ontology)


class ReportAPI(LabAPIView):
    @extend_schema(tags=["lab"], responses={(200, "text/html"): OpenApiTypes.STR})
    def get(self, request: Request, slug: str, run_id: int) -> HttpResponse:
        """The report: one HTML file that works offline and names no person."""
        content = report_html(self.run(run_id)).encode()
        return download(content, f"{slug}-run-{run_id}.html", "text/html; charset=utf-8")


class CompareAPI(LabAPIView):
    @extend_schema(
        tags=["lab"],
        parameters=[OpenApiParameter("run", int, many=True, required=True)],
        responses=inline_serializer("RunDifferences", {"differences": serializers.ListField()}),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each later run's deciding measure minus the first's, paired by person; null if incomparable."""
        first, *others = runs_to_compare(self.ontology, request.query_params.getlist("run"))
        return Response({"differences": [paired_difference(run, first) for run in others]})


class ProtocolsAPI(LabAPIView):
    @extend_schema(
        tags=["lab"],
        parameters=SETUP_PARAMETERS[:1],
        responses=inline_serializer("Protocols", {"protocols": serializers.ListField()}),
    )
    def get(self, request: Request, slug: str) -> Response:
        """The protocols, most fitting first, each with the `obstacle` that rules it out, or null.

        Of a long log only a sample is looked at, and what that lacks is given as a `doubt`.
        """
        sample = sample_for(saved_setup(self.ontology, request.query_params))
        return Response(
            {
                "protocols": [
                    {"name": name, "obstacle": why}
                    if sample.rules_out(name)
                    else {"name": name, "obstacle": None, **({"doubt": why} if why else {})}
                    for name, why in sample.obstacles.items()
                ]
            }
        )


class AccuracyAPI(LabAPIView):
    @extend_schema(tags=["lab"], parameters=SETUP_PARAMETERS, responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        """The accuracy of what-if settings (`current`) and of the `saved` ones, on a sample if need be."""
        saved = saved_setup(self.ontology, request.query_params)
        return Response(live_accuracy(saved, what_if(saved, request.query_params)))
