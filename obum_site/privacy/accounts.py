"""What becomes of the account with which an erased participant signed in."""

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User

from core import audit
from core.access import Account
from core.models import Grant, Role
from propagation.models import Person


def loses_account(person: Person, asker: Account | None) -> bool:
    """Whether the account has no other use, and the asker is itself, a site admin or a command.

    An ontology's admin can link any account to a person, and must not be able to delete it that way.
    """
    account = person.account
    if account is None or account.is_staff or account.is_superuser:
        return False
    roles = Grant.objects.filter(user=account).exclude(ontology_id=person.ontology_id, role=Role.PARTICIPANT)
    is_used = roles.exists() or Person.objects.filter(account=account).exclude(pk=person.pk).exists()
    return not is_used and (asker is None or asker.is_superuser or asker.pk == account.pk)


def close_account(account: User, ontology_id: int, *, delete: bool) -> None:
    """Once its person is gone."""
    if not Person.objects.filter(account=account, ontology_id=ontology_id).exists():
        Grant.objects.filter(user=account, ontology_id=ontology_id, role=Role.PARTICIPANT).delete()
    if delete:
        User.objects.filter(pk=account.pk).delete()
        LogEntry.objects.filter(content_type__model="user", object_id=str(account.pk)).delete()
        audit.forget_account(account.get_username())
