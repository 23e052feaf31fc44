"""Who wants the weekly mail."""

from django.conf import settings
from django.core import signing
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.urls import reverse
from django.utils import timezone

from core.errors import InputError
from propagation.models import Person
from recommender.models.recommending import Subscription

LONGEST_ADDRESS = 254
UNSUBSCRIBE_SALT = "recommending.unsubscribe"


def mail_is_configured() -> bool:
    """Without a mail server, and a site address for the links, nothing is sent, and pages should say so."""
    return bool(settings.SITE_URL) and not settings.EMAIL_BACKEND.endswith(".dummy.EmailBackend")


def set_subscription(person: Person, address: str | None) -> None:
    """Opt in with an address, or out with None, which also forgets the address."""
    if address is None:
        Subscription.objects.filter(person=person).update(address="", error="")
        return
    address = address.strip()
    try:
        validate_email(address if len(address) <= LONGEST_ADDRESS else "")
    except ValidationError:
        raise InputError(f"“{address[:LONGEST_ADDRESS]}” is not an e-mail address.") from None
    wish = {"address": address, "error": ""}
    Subscription.objects.update_or_create(wish, wish | {"due": timezone.now()}, person=person)


def address_of(person: Person) -> str:
    """Empty unless the person is subscribed."""
    return Subscription.objects.filter(person=person).values_list("address", flat=True).first() or ""


def unsubscribe_path(person: Person) -> str:
    return reverse("unsubscribe", args=[signing.Signer(salt=UNSUBSCRIBE_SALT).sign_object(person.pk)])
