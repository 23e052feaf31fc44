"""API calls for an edit's impact, a concept's usage and the quality checks."""

from typing import Any

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from core.errors import InputError
from ontology_admin.access import OntologyAPIView
from ontology_admin.curation.api import PageSerializer, page_of
from ontology_admin.curation.findings import describe_findings
from ontology_admin.curation.releases.api import ChoicesSerializer
from ontology_admin.snapshot import snapshot_of
from propagation.impact.previewing import plan_proposal, preview
from propagation.impact.quality import all_checks
from propagation.impact.usage import usage_of


class ProposalSerializer(ChoicesSerializer):
    operations = serializers.ListField(child=serializers.JSONField(), required=False)
    release = serializers.IntegerField(required=False, help_text="A pending release, instead of operations.")

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        """A serializer has an attribute named `context` of its own."""
        return {**super().get_fields(), "context": serializers.CharField(default="", allow_blank=True)}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("operations" in attrs) == ("release" in attrs):
            raise serializers.ValidationError("Give either operations or a release.")
        return attrs


class ImpactSerializer(serializers.Serializer[None]):
    people = serializers.IntegerField()
    job = serializers.IntegerField(required=False, help_text="For many people. Its result has the rest.")
    estimate = serializers.DictField(required=False, help_text="With a job: the fields below, for a sample.")
    top = serializers.IntegerField(help_text="How many of a person's interests count as top interests.")
    checked = serializers.IntegerField(required=False, help_text="Fewer than `people` while a job runs.")
    changed = serializers.IntegerField(required=False, help_text="People whose top interests change.")
    first_changed = serializers.IntegerField(required=False, help_text="People whose first interest changes.")
    gains = serializers.ListField(required=False, help_text="Concepts, with the mean `before` and `after`.")
    losses = serializers.ListField(required=False)
    heatmap = serializers.DictField(required=False, allow_null=True)
    withheld = serializers.BooleanField(required=False, help_text="Too few people for an anonymous mean.")


class ImpactAPI(OntologyAPIView):
    writing = Ability.EDIT

    @extend_schema(tags=["editing"], request=ProposalSerializer, responses=ImpactSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """What operations or a release would do to profiles in a context. Nothing changes."""
        proposal = validated(ProposalSerializer, request.data)
        context = proposal.pop("context")
        planned = plan_proposal(self.ontology, proposal)
        snapshots = planned.before, planned.snapshot
        return Response(preview(self.ontology, proposal, *snapshots, request.user, self.abilities, context))


class UsageQuerySerializer(serializers.Serializer[None]):
    concept = serializers.CharField(help_text="An id, IRI, local name or label.")


class UsageAPI(OntologyAPIView):
    @extend_schema(
        tags=["quality"],
        parameters=[UsageQuerySerializer],
        responses=inline_serializer(
            "Usage",
            {
                "own": serializers.DictField(child=serializers.IntegerField()),
                "branch": serializers.DictField(child=serializers.IntegerField(), allow_null=True),
                "contexts": serializers.ListField(),
            },
        ),
    )
    def get(self, request: Request, slug: str) -> Response:
        """The events, people and items of a concept and of its branch, and the contexts that it is in."""
        snapshot = snapshot_of(self.ontology)
        key = snapshot.names.resolve(validated(UsageQuerySerializer, request.query_params)["concept"])
        return Response(usage_of(self.ontology, snapshot, key))


class QualityQuerySerializer(PageSerializer):
    check = serializers.CharField(default="", allow_blank=True, help_text="The one whose findings to list.")


class QualityAPI(OntologyAPIView):
    @extend_schema(
        tags=["quality"],
        parameters=[QualityQuerySerializer],
        responses=inline_serializer(
            "Quality",
            {
                "revision": serializers.IntegerField(),
                "counts": serializers.DictField(child=serializers.IntegerField()),
                "findings": serializers.ListField(required=False),
            },
        ),
    )
    def get(self, request: Request, slug: str) -> Response:
        """How much each check finds, and one check's findings. A fix has `operations` or a `url`."""
        asked, snapshot = validated(QualityQuerySerializer, request.query_params), snapshot_of(self.ontology)
        checks = {check.name: check for check in all_checks(self.ontology, snapshot)}
        counts = {name: len(check.found) for name, check in checks.items()}
        if not asked["check"]:
            return Response({"revision": snapshot.revision, "counts": counts})
        if (check := checks.get(asked["check"])) is None:
            raise InputError(f"There is no check “{asked['check']}”. There are: {', '.join(checks)}.")
        findings = describe_findings(self.ontology, snapshot, check, page_of(check.found, asked))
        return Response({"revision": snapshot.revision, "counts": counts, "findings": findings})
