"""What each role may do."""

from enum import StrEnum

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
lazy from django.contrib.auth.models import AnonymousUser, User

from core.models import Grant, Role
from core.prepared import Prepared

type Account = User | AnonymousUser


class Ability(StrEnum):
    """Each value completes the sentence "Your role does not let you …"."""

    ENTER = "open this ontology"
    VIEW = "see the hierarchy and its aggregates"
    EDIT = "edit the ontology"
    TUNE = "change contexts"
    SEE_PEOPLE = "see individual people"
    IMPORT = "add or remove data"
    MANAGE = "manage this ontology"


_STAFF = {Ability.ENTER, Ability.VIEW, Ability.TUNE}
ABILITIES: dict[str, frozenset[Ability]] = {
    Role.ADMIN: frozenset(Ability),
    Role.CURATOR: frozenset({*_STAFF, Ability.EDIT}),
    Role.RESEARCHER: frozenset({*_STAFF, Ability.SEE_PEOPLE, Ability.IMPORT}),
    Role.PARTICIPANT: frozenset({Ability.ENTER}),
}


def abilities_of(user: Account, ontology_id: int) -> frozenset[Ability]:
    if user.is_superuser:
        return ABILITIES[Role.ADMIN]
    if not user.is_authenticated:
        return frozenset()
    return frozenset(*ABILITIES[role] for (role,) in _roles.rows(user.pk, ontology_id))


@Prepared
def _roles(user_id: int, ontology_id: int) -> QuerySet[Grant, tuple[str]]:
    return Grant.objects.filter(user_id=user_id, ontology_id=ontology_id).values_list("role")


def require(abilities: frozenset[Ability], needed: Ability) -> None:
    """Outsiders get 404, so that they learn nothing. Members without the ability get 403."""
    if not abilities:
        raise Http404("There is no such ontology.")
    if needed not in abilities:
        raise PermissionDenied(f"Your role does not let you {needed}.")


def may_create_ontologies(user: Account) -> bool:
    if not user.is_authenticated:
        return False
    return user.is_superuser or Grant.objects.filter(user=user).exclude(role=Role.PARTICIPANT).exists()
