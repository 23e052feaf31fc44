"""Which entries of the audit log an ontology's admins see."""

from typing import Any

from django.db.models import Q, QuerySet
from rest_framework import serializers

from core.audit import Action
from core.models import AuditEntry
from ontology_admin.models import Ontology

SITE_WIDE = [Action.BACKUP, Action.RESTORE]  # they copy this ontology's data too
ACTIONS = [(action.value, action.label) for action in Action if action not in (Action.ACCOUNT, Action.TOKEN)]


class AuditFilterSerializer(serializers.Serializer[None]):
    action = serializers.ChoiceField(ACTIONS, required=False, allow_blank=True)
    q = serializers.CharField(
        max_length=200, required=False, allow_blank=True, help_text="Part of an account's name or a detail."
    )
    since = serializers.DateField(required=False, allow_null=True, help_text="The first day.")
    until = serializers.DateField(required=False, allow_null=True, help_text="The last day.")


def entries_of(ontology: Ontology, asked: dict[str, Any]) -> QuerySet[AuditEntry]:
    """Newest first."""
    entries = AuditEntry.objects.filter(
        Q(ontology=ontology) | Q(action__in=SITE_WIDE, time__gte=ontology.created)
    )
    lookups = {"action": "action", "since": "time__date__gte", "until": "time__date__lte"}
    entries = entries.filter(**{lookup: asked[name] for name, lookup in lookups.items() if asked.get(name)})
    if words := asked.get("q"):
        entries = entries.filter(Q(detail__icontains=words) | Q(username__icontains=words))
    return entries.order_by("-pk")
