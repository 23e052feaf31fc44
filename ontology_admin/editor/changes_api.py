"""API calls that change an ontology and read its history."""

from collections import Counter
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import (
    OpenApiResponse,
    PolymorphicProxySerializer,
    extend_schema,
    extend_schema_field,
)
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from ontology_admin.access import OntologyAPIView
from ontology_admin.editing import Plan, commit, plan
from ontology_admin.editing.diffs import describe_changes, most_telling_first, status_of
from ontology_admin.editing.history import changes_in, describe_revision, revisions_of, undo_and_redo
from ontology_admin.editing.operations import SERIALIZERS
from ontology_admin.editor.tree_api import answer
from ontology_admin.models import Ontology
from ontology_admin.signals import previewing_edit
from ontology_admin.snapshot import snapshot_of

CHANGES_SHOWN = 100
_LARGEST = 2**31 - 1


@extend_schema_field(PolymorphicProxySerializer("Operation", dict(SERIALIZERS), "op", many=False))
class OperationField(serializers.JSONField):
    """Checked when it is carried out."""


class ChangesSerializer(serializers.Serializer[None]):
    base_revision = serializers.IntegerField(
        default=None, allow_null=True, help_text="The revision that you last saw. Only a dry run may omit it."
    )
    operations = serializers.ListField(child=OperationField())
    message = serializers.CharField(
        max_length=2000, default="", allow_blank=True, help_text="By default, a summary of the operations."
    )
    dry_run = serializers.BooleanField(default=False, help_text="Change nothing, and say what would change.")
    impact = serializers.BooleanField(default=True, help_text="With a dry run, give the effect on profiles.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["base_revision"] is None and not attrs["dry_run"]:
            raise serializers.ValidationError("base_revision is needed: give the revision that you last saw.")
        return attrs


def describe_plan(planned: Plan) -> dict[str, Any]:
    shown = most_telling_first(planned.changes.items())[:CHANGES_SHOWN]
    return {
        "summary": planned.summary,
        "added": planned.added,
        "warnings": planned.warnings,
        "changed": len(planned.changes),
        "counts": Counter(map(status_of, planned.changes.values())),
        "changes": describe_changes(shown, planned.snapshot),
    }


class ChangesAPI(OntologyAPIView):
    writing = Ability.EDIT

    @extend_schema(
        tags=["editing"],
        request=ChangesSerializer,
        responses={
            200: answer("Edited", "added", "warnings", "changes", changed=serializers.IntegerField()),
            400: OpenApiResponse(description="An operation cannot be done, or would form a cycle."),
            409: OpenApiResponse(description="A concept that it touches has changed since `base_revision`."),
        },
    )
    def post(self, request: Request, slug: str) -> Response:
        """Apply operations as one revision, all or nothing.

        The answer has the new `revision`, the ids `added`, `warnings`, the number of concepts `changed`, and
        the first 100 `changes`. A dry run, or an edit that changes nothing, gives the current revision.
        """
        asked = validated(ChangesSerializer, request.data)
        operations, base = asked["operations"], asked["base_revision"]
        if not asked["dry_run"]:
            _, planned = commit(
                self.ontology, operations, author=request.user, message=asked["message"], base_revision=base
            )
            return Response({"revision": self.ontology.revision, **describe_plan(planned)})
        planned = plan(self.ontology, operations, base)
        previews = self._previews(request, planned, operations) if asked["impact"] else {}
        return Response({"revision": planned.before.revision, **describe_plan(planned), **previews})

    def _previews(self, request: Request, planned: Plan, operations: list[Any]) -> dict[str, Any]:
        replies: list[tuple[Any, Any]] = previewing_edit.send(
            Ontology,
            ontology=self.ontology,
            before=planned.before,
            after=planned.snapshot,
            operations=operations,
            user=request.user,
            abilities=self.abilities,
        )
        return {name: value for _, reply in replies for name, value in (reply or {}).items()}


class RevisionsQuerySerializer(serializers.Serializer[None]):
    after = serializers.IntegerField(default=0, min_value=0, max_value=_LARGEST, help_text="Only later ones.")
    before = serializers.IntegerField(default=_LARGEST, min_value=1, max_value=_LARGEST)
    concept = serializers.CharField(default="", allow_blank=True, help_text="Only those that changed it.")
    limit = serializers.IntegerField(default=50, min_value=1, max_value=500)


class RevisionsAPI(OntologyAPIView):
    @extend_schema(
        tags=["editing"],
        operation_id="ontologies_revisions_list",
        parameters=[RevisionsQuerySerializer],
        responses=answer(
            "Revisions",
            "revisions",
            more=serializers.BooleanField(),
            undo=serializers.DictField(allow_null=True),
            redo=serializers.DictField(allow_null=True),
        ),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Revisions, newest first, and which of your own to revert for an `undo` or a `redo`."""
        asked = validated(RevisionsQuerySerializer, request.query_params)
        key = snapshot_of(self.ontology).names.resolve(asked["concept"]) if asked["concept"] else None
        revisions = revisions_of(self.ontology, key).filter(
            number__gt=asked["after"], number__lt=asked["before"]
        )
        found = list(revisions[: asked["limit"] + 1])
        return Response(
            {
                "revision": self.ontology.revision,
                "revisions": [describe_revision(revision) for revision in found[: asked["limit"]]],
                "more": len(found) > asked["limit"],
                **undo_and_redo(self.ontology, request.user.pk),
            }
        )


class RevisionQuerySerializer(serializers.Serializer[None]):
    offset = serializers.IntegerField(default=0, min_value=0, max_value=_LARGEST)


class RevisionAPI(OntologyAPIView):
    @extend_schema(
        tags=["editing"],
        parameters=[RevisionQuerySerializer],
        responses=answer("Revision", "changes", changed=serializers.IntegerField()),
    )
    def get(self, request: Request, slug: str, number: int) -> Response:
        """One revision, with the readable `changes` to 100 of the concepts that it `changed`."""
        offset = validated(RevisionQuerySerializer, request.query_params)["offset"]
        revision = get_object_or_404(revisions_of(self.ontology), number=number)
        changes = changes_in(self.ontology, revision, offset, CHANGES_SHOWN)
        return Response({**describe_revision(revision), "changes": changes})
