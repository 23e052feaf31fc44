"""Who wants the weekly mail."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.core.validators import validate_email
from django.db.models import F, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from core.errors import InputError
from propagation.models import Person
from recommender.models.recommending import Subscription

LONGEST_ADDRESS = 254
UNSUBSCRIBE_SALT = "recommending.unsubscribe"
CONFIRM_SALT = "recommending.confirm"
CONFIRM_WITHIN = timedelta(days=3)


def mail_is_configured() -> bool:
    """Without a mail server, and a site address for the links, nothing is sent, and pages should say so."""
    return bool(settings.SITE_URL and settings.MAILERS)


def set_subscription(person: Person, address: str | None) -> None:
    """Opt in with a confirmed address, or out with None, which also forgets the address."""
    if address is None:
        Subscription.objects.filter(person=person).update(address="", unconfirmed="", error="")
        return
    wish = {"address": _checked(address), "unconfirmed": "", "error": ""}
    Subscription.objects.update_or_create(wish, wish | {"due": timezone.now()}, person=person)


def ask_to_confirm(person: Person, address: str) -> None:
    """Mail a link that starts the subscription. Any earlier such link stops working."""
    address, now = _checked(address), timezone.now()
    wish = {"unconfirmed": address, "asked": now}
    Subscription.objects.update_or_create(wish, wish | {"due": now}, person=person)
    token = signing.Signer(salt=CONFIRM_SALT).sign_object([person.pk, now.isoformat()])
    library = " ".join(person.ontology.name.split())
    link = settings.SITE_URL + reverse("confirm_mail", args=[token])
    facts = {"library": library, "link": link, "days": CONFIRM_WITHIN.days}
    subject, text = (
        f"Confirm the weekly mail from {library}",
        render_to_string("recommending/confirm.txt", facts),
    )
    try:
        EmailMessage(subject, text, to=[address], headers={"Auto-Submitted": "auto-generated"}).send()
    except OSError, ValueError:
        Subscription.objects.filter(person=person, asked=now).update(unconfirmed="")
        raise InputError("No e-mail could be sent to that address. Check it, or try again later.") from None


def awaiting_confirmation() -> QuerySet[Subscription]:
    return Subscription.objects.filter(asked__gt=timezone.now() - CONFIRM_WITHIN).exclude(unconfirmed="")


def confirm(waiting: QuerySet[Subscription]) -> bool:
    return bool(waiting.update(address=F("unconfirmed"), unconfirmed="", error=""))


def forget_unconfirmed() -> None:
    late = Subscription.objects.filter(asked__lte=timezone.now() - CONFIRM_WITHIN).exclude(unconfirmed="")
    if late.exists():
        late.update(unconfirmed="")


def _checked(address: str) -> str:
    address = address.strip()
    try:
        validate_email(address if len(address) <= LONGEST_ADDRESS else "")
    except ValidationError:
        raise InputError(f"“{address[:LONGEST_ADDRESS]}” is not an e-mail address.") from None
    return address


def address_of(person: Person) -> str:
    """Empty unless the person is subscribed."""
    return Subscription.objects.filter(person=person).values_list("address", flat=True).first() or ""


def unconfirmed_address_of(person: Person) -> str:
    return awaiting_confirmation().filter(person=person).values_list("unconfirmed", flat=True).first() or ""


def mark_of(person: Person) -> str:
    """Ties a link to its person, whose key a restored database may give to someone else after an erasure."""
    return salted_hmac("recommending.mark", person.ident, algorithm="sha256").hexdigest()[:8]


def unsubscribe_path(person: Person) -> str:
    target = [person.pk, mark_of(person)]
    return reverse("unsubscribe", args=[signing.Signer(salt=UNSUBSCRIBE_SALT).sign_object(target)])
