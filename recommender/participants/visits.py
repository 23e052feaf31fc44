"""Who may open a person's pages: the holder of their link, and their own account.

A link signs nobody in. It puts its hash in the session, and only this module reads that.
"""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils import timezone

from core.access import abilities_of
from core.tokens import digest_of
from propagation.models import Person
from recommender.models.participants import Invitation

SESSION_KEY = "invitations"  # a link's hash for each ontology
VISIT = timedelta(minutes=10)


def invitation_for(token: str) -> Invitation | None:
    working = Invitation.objects.filter(digest=digest_of(token), person__batch__version__isnull=False)
    return working.select_related("person").first()


def enter(request: HttpRequest, invitation: Invitation) -> None:
    """Takes the place of any other link to this ontology, since devices get passed on."""
    request.session.cycle_key()
    held = request.session.get(SESSION_KEY, {})
    request.session[SESSION_KEY] = held | {str(invitation.person.ontology_id): invitation.digest}


def leave(request: HttpRequest) -> None:
    request.session.pop(SESSION_KEY, None)


def visitor(request: HttpRequest, person_id: int) -> Person:
    """The person, if these are the caller's own pages. Every refusal looks the same."""
    people = Person.objects.filter(pk=person_id, batch__version__isnull=False).select_related("ontology")
    person = people.first()
    if person and may_visit(request, person):
        return person
    raise PermissionDenied("Open your invitation link again. If it no longer works, ask for a new one.")


def may_visit(request: HttpRequest, person: Person) -> bool:
    return _holds_link(request, person) or is_own_account(request, person)


def is_own_account(request: HttpRequest, person: Person) -> bool:
    user = request.user
    return (
        user.is_authenticated
        and person.account_id == user.pk
        and bool(abilities_of(user, person.ontology_id))
    )


def _holds_link(request: HttpRequest, person: Person) -> bool:
    digest = request.session.get(SESSION_KEY, {}).get(str(person.ontology_id))
    matching = Invitation.objects.filter(person=person, digest=digest or "")
    if (invitation := matching.first()) is None:
        return False
    now = timezone.now()
    if invitation.last_visit is None or now - invitation.last_visit > VISIT:
        matching.update(last_visit=now)
    return True
