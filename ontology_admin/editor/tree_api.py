"""API calls that read the hierarchy."""

from typing import Any

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import limits
from core.access import Ability
from core.api import validated
from ontology_admin.access import OntologyAPIView
from ontology_admin.editor.tree import PAGE_SIZE, Tree


class LanguageSerializer(serializers.Serializer[None]):
    language = serializers.CharField(
        max_length=35, default="", allow_blank=True, help_text="Of labels. By default the ontology's own."
    )


class TreeViewSerializer(LanguageSerializer):
    deprecated = serializers.BooleanField(default=False, help_text="Also list deprecated leaves.")


class TreePageSerializer(TreeViewSerializer):
    parent = serializers.CharField(  # type: ignore[assignment]
        default="", allow_blank=True, help_text="Leave it out for the top of the hierarchy."
    )
    page = serializers.IntegerField(default=0, min_value=0, help_text=f"From 0; {PAGE_SIZE} concepts each.")


class BranchSerializer(serializers.Serializer[None]):
    parent = serializers.CharField(allow_blank=True, trim_whitespace=False)  # type: ignore[assignment]
    pages = serializers.ListField(child=serializers.IntegerField(min_value=0), max_length=50)
    including = serializers.ListField(child=serializers.CharField(trim_whitespace=False), default=list)


class BranchesSerializer(TreeViewSerializer):
    branches = serializers.ListField(child=BranchSerializer(), max_length=limits.BATCH_ROWS)


class ConceptQuerySerializer(LanguageSerializer):
    concept = serializers.CharField(help_text="An id, IRI, local name or label.")


def answer(name: str, *lists: str, **fields: Any) -> Any:
    """Describes an answer that has the revision at which it holds."""
    listed = {field: serializers.ListField() for field in lists}
    return inline_serializer(name, {"revision": serializers.IntegerField(), **fields, **listed})


@extend_schema(tags=["editing"])
class TreeAPI(OntologyAPIView):
    writing = Ability.VIEW
    token_scope = "read"

    @extend_schema(
        parameters=[TreePageSerializer],
        responses=answer("TreePage", "concepts", total=serializers.IntegerField()),
    )
    def get(self, request: Request, slug: str) -> Response:
        """A page of a concept's children, each with its number of `children` and the `origin` of its link."""
        asked = validated(TreePageSerializer, request.query_params)
        tree = Tree(self.ontology, asked["language"], asked["deprecated"])
        parent = asked["parent"] and tree.snapshot.ids[tree.find(asked["parent"])]
        [branch] = tree.branches([{"parent": parent, "pages": [asked["page"]]}])
        return Response({"revision": tree.snapshot.revision, **branch})

    @extend_schema(request=BranchesSerializer, responses=answer("TreeBranches", "branches"))
    def post(self, request: Request, slug: str) -> Response:
        """Read the children of many concepts, named by id, at one revision. This changes nothing."""
        asked = validated(BranchesSerializer, request.data)
        tree = Tree(self.ontology, asked["language"], asked["deprecated"])
        return Response({"revision": tree.snapshot.revision, "branches": tree.branches(asked["branches"])})


class TreePathAPI(OntologyAPIView):
    @extend_schema(
        tags=["editing"],
        parameters=[ConceptQuerySerializer],
        responses=answer("TreePath", "path", hidden=serializers.BooleanField()),
    )
    def get(self, request: Request, slug: str) -> Response:
        """The ids on a shortest path from the top to a concept. A deprecated leaf is `hidden` by default."""
        tree = Tree(self.ontology)
        key = tree.find(validated(ConceptQuerySerializer, request.query_params)["concept"])
        path = [tree.snapshot.ids[step] for step in tree.shortest_path(key)]
        return Response(
            {"revision": tree.snapshot.revision, "path": path, "hidden": not tree.layout.shown[key]}
        )
