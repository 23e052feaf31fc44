"""Issuing, renewing and revoking links."""

import secrets
import time
from collections.abc import Collection

from django.db.models import QuerySet
from django.utils import timezone

from core.access import Account
from core.errors import ConflictError, InputError
from core.tokens import digest_of
from ontology_admin.models import Ontology
from propagation.imports.direct import add_people
from propagation.imports.sql import among
from propagation.imports.writer import locked
from propagation.models import Person
from propagation.profiles.roster import cohort_named, roster_of
from recommender.models.participants import Invitation
from recommender.recommending import set_subscription

MOST_INVITED = 100_000
TOKEN_BYTES = 32


def invitations_of(ontology: Ontology) -> QuerySet[Invitation]:
    return Invitation.objects.filter(person__ontology=ontology, person__batch__version__isnull=False)


def add_person(ontology: Ontology, ident: str, user: Account | None = None) -> Person:
    """Refuses an id in use, so that a newcomer is never given a namesake's history."""
    people = Person.objects.published(ontology.pk).filter(ontology=ontology, ident=ident.strip())
    with locked(ontology.pk):
        if people.exists():
            raise ConflictError(f"There is already a person “{ident.strip()}”. Choose another id.")
        if rejected := add_people(ontology, [{"person": ident}], user)["rejected"]:
            raise InputError(f"The person cannot be added: {rejected[0]['error']}.")
        if person := people.first():
            return person
        raise InputError(f"“{ident}” cannot be a person's id.")


def invite(person: Person, *, renew: bool = False) -> str:
    """The token, which cannot be recovered later. Renewing ends the old link and the visits made with it."""
    if tokens := _issue(person.ontology_id, [person.pk], renew):
        return tokens[person.pk]
    raise ConflictError(f"“{person}” has a working link already. Renew it to get another.")


def invite_cohort(ontology: Ontology, name: str, *, renew: bool = False) -> dict[str, str]:
    """Tokens by person id. Members who have a working link keep it, unless `renew` is set."""
    roster, members = roster_of(ontology), cohort_named(ontology, name).people.tolist()
    if not 0 < len(members) <= MOST_INVITED:
        raise InputError(f"Invite 1 to {MOST_INVITED:,} people at a time. “{name}” has {len(members):,}.")
    idents = {int(roster.pks[number]): roster.ids[number] for number in members}
    if tokens := _issue(ontology.pk, idents, renew):
        return {idents[pk]: token for pk, token in tokens.items()}
    raise ConflictError(f"All of “{name}” have working links already. Renew them to get others.")


def revoke(person: Person) -> None:
    """Whoever held the link may have ordered the weekly mail, so that ends too. Feedback stays."""
    with locked(person.ontology_id):
        if not Invitation.objects.filter(person=person).update(digest=None, ended=time.time()):
            raise InputError(f"“{person}” has not been invited.")
        set_subscription(person, None)


def _issue(ontology_id: int, people: Collection[int], renew: bool) -> dict[int, str]:
    with locked(ontology_id):
        earlier = Invitation.objects.filter(person__in=among(people))
        working = set() if renew else set(earlier.exclude(digest=None).values_list("person", flat=True))
        tokens = {pk: secrets.token_urlsafe(TOKEN_BYTES) for pk in people if pk not in working}
        now = timezone.now()
        if renew:
            earlier.update(ended=time.time())
        Invitation.objects.bulk_create(
            (Invitation(person_id=pk, digest=digest_of(token), issued=now) for pk, token in tokens.items()),
            batch_size=2000,
            update_conflicts=True,
            unique_fields=["person"],
            update_fields=["digest", "issued", "last_visit"],
        )
    return tokens
