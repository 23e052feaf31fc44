"""An ontology's audit log, by page and API."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import Ability
from core.api import validated
from core.models import AuditEntry
from obum_site.auditing.entries import ACTIONS, AuditFilterSerializer, entries_of
from ontology_admin.access import OntologyAPIView, OntologyRequest, ontology_page
from ontology_admin.models import Ontology

PAGE_ROWS = 50


@ontology_page(Ability.MANAGE)
def log(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    asked = AuditFilterSerializer(data=request.GET)
    entries = entries_of(ontology, asked.validated_data) if asked.is_valid() else AuditEntry.objects.none()
    context = {
        "page": Paginator(entries.order_by("-pk"), PAGE_ROWS).get_page(request.GET.get("page")),
        "actions": ACTIONS,
        "problems": asked.errors,
        "is_filtered": any(request.GET.get(name) for name in asked.get_fields()),
    }
    return render(request, "auditing/log.html", context)


class AuditQuerySerializer(AuditFilterSerializer):
    limit = serializers.IntegerField(default=100, min_value=1, max_value=1000)
    offset = serializers.IntegerField(default=0, min_value=0, max_value=10**9)


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    action = serializers.CharField()
    account = serializers.CharField(
        source="username", help_text="Empty for a command or a person's own link."
    )

    class Meta:
        model = AuditEntry
        fields = ["id", "time", "action", "account", "detail"]


class AuditAPI(OntologyAPIView):
    reading = Ability.MANAGE

    @extend_schema(
        tags=["audit"],
        parameters=[AuditQuerySerializer],
        responses=inline_serializer(
            "AuditLog", {"count": serializers.IntegerField(), "entries": AuditEntrySerializer(many=True)}
        ),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Exports, downloads, erasures, role changes, backups and restores, newest first."""
        asked = validated(AuditQuerySerializer, request.query_params)
        entries = entries_of(self.ontology, asked)
        shown = entries[asked["offset"] : asked["offset"] + asked["limit"]]
        return Response({"count": entries.count(), "entries": AuditEntrySerializer(shown, many=True).data})
