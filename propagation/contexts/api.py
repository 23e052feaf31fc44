"""API calls on contexts."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from ontology_admin.access import OntologyAPIView
from ontology_admin.snapshot import snapshot_of
from propagation.contexts.preview import preview_feedback, preview_relevance
from propagation.contexts.saving import apply_changes, create_context, delete_context, update_context
from propagation.contexts.surface import current_surface
from propagation.engine import DEFAULT_WEIGHTS, Parameters
from propagation.models import Context
from propagation.profiles.setup import Setup

MOST_MARKED = 20_000


def describe_context(context: Context) -> dict[str, Any]:
    surface, notes = current_surface(snapshot_of(context.ontology), context.surface)
    return {
        "id": context.pk,
        "name": context.name,
        "description": context.description,
        "surface": surface,
        "parameters": Parameters.from_mapping(context.parameters).as_dict(),
        "weights": DEFAULT_WEIGHTS | context.weights,
        "notes": notes,
        "updated": context.updated,
    }


class ContextSettingsSerializer(serializers.Serializer[None]):
    surface = serializers.DictField(
        child=serializers.IntegerField(),
        required=False,
        help_text="Each surface concept's specificity, from -10 to 10. Empty means the whole hierarchy.",
    )
    parameters = serializers.DictField(
        required=False, help_text="Those that you give are changed. null unsets `c` and `max_p`."
    )
    weights = serializers.DictField(
        required=False, help_text="Weights by action. An action left out has its default weight, if any."
    )


class ContextSerializer(ContextSettingsSerializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    description = serializers.CharField(max_length=2000, required=False, allow_blank=True)
    notes = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="What edits have done to the surface."
    )
    updated = serializers.DateTimeField(read_only=True)


@extend_schema(tags=["contexts"])
class ContextsAPI(OntologyAPIView):
    writing = Ability.TUNE

    @extend_schema(operation_id="contexts_list", responses=ContextSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The ontology's contexts, oldest first."""
        return Response([describe_context(context) for context in self.ontology.contexts.all()])

    @extend_schema(request=ContextSerializer, responses={201: ContextSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Save a new context. Only the name is required."""
        context = create_context(self.ontology, validated(ContextSerializer, request.data))
        return Response(describe_context(context), status=201)


@extend_schema(tags=["contexts"], request=ContextSerializer, responses=ContextSerializer)
class ContextAPI(OntologyAPIView):
    writing = Ability.TUNE

    def get(self, request: Request, slug: str, context_id: int) -> Response:
        """A context with all its parameters and weights, defaults included."""
        return Response(describe_context(get_object_or_404(self.ontology.contexts, pk=context_id)))

    def patch(self, request: Request, slug: str, context_id: int) -> Response:
        """Change the fields that you give. A surface or weights replace the old ones."""
        changes = ContextSerializer(data=request.data, partial=True)
        changes.is_valid(raise_exception=True)
        return Response(describe_context(update_context(self.ontology, context_id, changes.validated_data)))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, context_id: int) -> Response:
        """Delete a context other than `default`. No feedback is lost."""
        delete_context(get_object_or_404(self.ontology.contexts, pk=context_id))
        return Response(status=204)


class ContextDraftSerializer(ContextSettingsSerializer):
    concepts = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        default=list,
        max_length=MOST_MARKED,
        help_text="Ids of concepts whose level you want.",
    )
    count_feedback = serializers.BooleanField(
        default=True,
        help_text="false leaves out `feedback` and `actions`, and so never waits for a large log.",
    )


class PreviewAPI(OntologyAPIView):
    writing = Ability.VIEW  # nothing is stored

    @extend_schema(
        tags=["contexts"],
        request=ContextDraftSerializer,
        responses=inline_serializer(
            "ContextPreview",
            {
                "geometry": serializers.DictField(
                    help_text="Relevant concepts, depth, default c, distances."
                ),
                "surface": serializers.ListField(help_text="With the count `below` each, and `island`."),
                "levels": serializers.DictField(help_text="For those of `concepts` that are relevant."),
                "feedback": serializers.DictField(help_text="Events by their fate, and their `total`."),
                "actions": serializers.DictField(help_text="Events by action."),
            },
        ),
    )
    def post(self, request: Request, slug: str) -> Response:
        """What an unsaved context would make relevant, and how much feedback would count in it."""
        draft = validated(ContextDraftSerializer, request.data)
        context = apply_changes(Context(ontology=self.ontology), draft)
        setup = Setup.saved(self.ontology, context)
        counts = preview_feedback(setup) if draft["count_feedback"] else {}
        return Response({**preview_relevance(setup, draft["concepts"]), **counts})
