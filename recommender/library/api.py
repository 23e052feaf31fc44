"""The library by API."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability, require
from core.api import validated
from core.jobs.views import JobStartedSerializer
from ontology_admin.access import OntologyAPIView
from ontology_admin.models import Ontology
from propagation.models import Item
from propagation.profiles.groups import person_named
from recommender.library import serializers
from recommender.library.fetching import allow_hosts, allowed_hosts, start_fetch
from recommender.library.importing import start_documents
from recommender.library.searching import Found, search_items
from recommender.library.topics import topics_of
from recommender.library.watching import start_logs

TAGS = ["library"]


def search_as_asked(ontology: Ontology, abilities: frozenset[Ability], asked: dict[str, Any]) -> Found:
    """`asked` has the fields of LibrarySearchSerializer."""
    person = None
    if asked["person"]:
        require(abilities, Ability.SEE_PEOPLE)
        person = person_named(ontology, asked["person"])
    options = {name: asked[name] for name in ("topic", "untagged", "limit", "offset")}
    return search_items(ontology, asked["q"], person=person, **options)


def found_as_json(found: Found) -> dict[str, Any]:
    items = [
        {**serializers.described(hit.item, hit.topics), "excerpt": hit.snippet, "reason": hit.reason}
        for hit in found.hits
    ]
    return {"total": found.total, "items": items}


class SearchAPI(OntologyAPIView):
    @extend_schema(
        tags=TAGS,
        parameters=[serializers.LibrarySearchSerializer],
        responses=serializers.LibraryFoundSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        """Search the items' titles, authors, ids and texts."""
        asked = validated(serializers.LibrarySearchSerializer, request.query_params)
        return Response(found_as_json(search_as_asked(self.ontology, self.abilities, asked)))


class ItemAPI(OntologyAPIView):
    @extend_schema(tags=TAGS, responses=serializers.LibraryItemSerializer)
    def get(self, request: Request, slug: str, item_pk: int) -> Response:
        """An item with its text and topics, by the `id` that a search gives."""
        item = get_object_or_404(Item.objects.published(self.ontology.pk), pk=item_pk)
        topics = topics_of(self.ontology, [item.pk])[item.pk]
        return Response({**serializers.described(item, topics), "text": item.text})


class DocumentsAPI(OntologyAPIView):
    writing = Ability.IMPORT
    parser_classes = [MultiPartParser]

    @extend_schema(
        tags=TAGS, request=serializers.DocumentsUploadSerializer, responses={202: JobStartedSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add PDF, HTML, PostScript, text and BibTeX files, packed or not. The job's result is the report."""
        form = validated(serializers.DocumentsUploadSerializer, request.data)
        job = start_documents(self.ontology, form["file"], concept=form["concept"], user=request.user)
        return Response({"job": job.pk}, status=202)


class LogsAPI(OntologyAPIView):
    writing = Ability.IMPORT
    parser_classes = [MultiPartParser]

    @extend_schema(tags=TAGS, request=serializers.LogsUploadSerializer, responses={202: JobStartedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Import access logs as `browse` events. Unmatched lines are the import's rejected rows."""
        form = validated(serializers.LogsUploadSerializer, request.data)
        job = start_logs(self.ontology, form.pop("file"), user=request.user, **form)
        return Response({"job": job.pk}, status=202)


class FetchAPI(OntologyAPIView):
    writing = Ability.IMPORT

    @extend_schema(tags=TAGS, request=serializers.FetchSerializer, responses={202: JobStartedSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add the document at a URL on an allowed host. The job's result names the item."""
        form = validated(serializers.FetchSerializer, request.data)
        job = start_fetch(self.ontology, form["url"], concept=form["concept"], user=request.user)
        return Response({"job": job.pk}, status=202)


class HostsAPI(OntologyAPIView):
    reading = Ability.IMPORT

    @extend_schema(tags=TAGS, responses=serializers.AllowedHostsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The hosts from which documents may be fetched."""
        return Response({"hosts": allowed_hosts(self.ontology)})

    @extend_schema(
        tags=TAGS, request=serializers.AllowedHostsSerializer, responses=serializers.AllowedHostsSerializer
    )
    def put(self, request: Request, slug: str) -> Response:
        """Replace the list, as an admin. An empty list turns fetching off."""
        hosts = validated(serializers.AllowedHostsSerializer, request.data)["hosts"]
        return Response({"hosts": allow_hosts(self.ontology, hosts)})
