"""Audits roles, accounts and tokens as they are saved and deleted, so that no page or command can forget."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.db.models.signals import post_save, pre_delete, pre_save
from django.dispatch import receiver

from core import audit
from core.audit import Action
from core.models import Grant, Token


def _record(action: Action, detail: str, ontology: audit.Audited | None = None) -> None:
    audit.record(action, detail, user=audit.actor(), ontology=ontology)


def _model_of(origin: Model | QuerySet[Any]) -> type[Model]:
    """What was asked to be deleted."""
    return origin.model if isinstance(origin, QuerySet) else type(origin)


def _role_taken(grant: Grant, why: str = "") -> None:
    _record(Action.ROLE, f"Took the role {grant.role} from “{grant.user}”{why}.", grant.ontology)


@receiver(pre_save, sender=Grant)
def _saving_role(instance: Grant, **_: Any) -> None:
    if old := Grant.objects.filter(pk=instance.pk).first():
        _role_taken(old)


@receiver(post_save, sender=Grant)
def _saved_role(instance: Grant, **_: Any) -> None:
    _record(Action.ROLE, f"Gave “{instance.user}” the role {instance.role}.", instance.ontology)


@receiver(pre_delete, sender=Grant)
def _deleting_role(instance: Grant, origin: Any, **_: Any) -> None:
    """Roles that go with their ontology are covered by the entry for its deletion."""
    if _model_of(origin) is Grant:
        _role_taken(instance)
    elif _model_of(origin) is User:
        _role_taken(instance, ", whose account was deleted")


@receiver(pre_save, sender=User)
def _saving_account(instance: User, update_fields: frozenset[str] | None, **_: Any) -> None:
    # A sign-in saves its time and, when the hasher has changed, the same password hashed anew.
    if update_fields and update_fields <= {"last_login", "password"} and not vars(instance).get("_password"):
        return
    old = User.objects.filter(pk=instance.pk).first()
    if old is None:
        return
    changes = {
        "username": f"renamed from “{old}”",
        "password": "password changed",
        "email": "mail address changed",
        "is_active": "switched on" if instance.is_active else "switched off",
        "is_superuser": "made a site admin" if instance.is_superuser else "no longer a site admin",
    }
    made = [text for field, text in changes.items() if getattr(old, field) != getattr(instance, field)]
    if made:
        _record(Action.ACCOUNT, f"Account “{instance}”: {', '.join(made)}.")


@receiver(post_save, sender=User)
def _saved_account(instance: User, created: bool, **_: Any) -> None:
    if created:
        _record(
            Action.ACCOUNT, f"Made the {'site admin' if instance.is_superuser else 'account'} “{instance}”."
        )


@receiver(pre_delete, sender=User)
def _deleting_account(instance: User, **_: Any) -> None:
    _record(Action.ACCOUNT, f"Deleted the account “{instance}”.")


def _described(token: Token) -> str:
    ends = f"expires {token.expires:%Y-%m-%d}" if token.expires else "never expires"
    return f"token {token.pk} of “{token.user}” (scope {token.scope}, {ends})"


@receiver(post_save, sender=Token)
def _saved_token(instance: Token, created: bool, **_: Any) -> None:
    _record(Action.TOKEN, f"{'Issued' if created else 'Changed'} {_described(instance)}.")


@receiver(pre_delete, sender=Token)
def _deleting_token(instance: Token, **_: Any) -> None:
    _record(Action.TOKEN, f"Revoked {_described(instance)}.")
