"""The record of who did what with people's data and with access to it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from django.db.models import Value
from django.db.models.functions import Replace
from django.http import HttpRequest, HttpResponse

from core.access import Account
from core.models import AuditEntry

Action = AuditEntry.Action
FORGOTTEN = "(erased)"

# A function, because an API view learns its account only after the middleware has run.
_actor: ContextVar[Callable[[], Account | None]] = ContextVar("actor", default=lambda: None)


class Audited(Protocol):
    """An ontology."""

    pk: int
    slug: str


def record(action: Action, detail: str, *, user: Account | None, ontology: Audited | None = None) -> None:
    """Call within the change's own transaction. `detail` outlives erasure, so it holds no person's id."""
    is_account = user is not None and user.is_authenticated
    AuditEntry.objects.create(
        action=action,
        detail=detail,
        username=user.get_username() if user and is_account else "",
        ontology_id=ontology.pk if ontology else None,
        slug=ontology.slug if ontology else "",
    )


def forget_account(username: str) -> None:
    """Take an erased person's account name out of the log. Details name accounts in “quotes”."""
    AuditEntry.objects.filter(username=username).update(username=FORGOTTEN)
    AuditEntry.objects.filter(action__in=[Action.ROLE, Action.ACCOUNT, Action.TOKEN]).update(
        detail=Replace("detail", Value(f"“{username}”"), Value(FORGOTTEN))
    )


def actor() -> Account | None:
    """The account on whose behalf this code runs. None in a command."""
    return _actor.get()()


@contextmanager
def acting_as(account: Callable[[], Account | None]) -> Iterator[None]:
    before = _actor.set(account)
    try:
        yield
    finally:
        _actor.reset(before)


class ActorMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with acting_as(lambda: request.user):
            return self.get_response(request)
