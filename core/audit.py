"""The record of who did what with people's data and with access to it."""

from typing import TYPE_CHECKING, Protocol

from core.models import AuditEntry

if TYPE_CHECKING:
    from core.access import Account

Action = AuditEntry.Action


class Audited(Protocol):
    """An ontology."""

    pk: int
    slug: str


def record(action: Action, detail: str, *, user: "Account | None", ontology: Audited | None = None) -> None:
    """Call within the change's own transaction. `detail` outlives erasure, so it never holds a person's id."""
    is_account = user is not None and user.is_authenticated
    AuditEntry.objects.create(
        action=action,
        detail=detail,
        username=user.get_username() if user and is_account else "",
        ontology_id=ontology.pk if ontology else None,
        slug=ontology.slug if ontology else "",
    )
