"""The pages that signed links lead to. They need no account."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.encoding import iri_to_uri
from django.utils.http import MAX_URL_LENGTH
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from propagation.models import Item, Person
from recommender.models.recommending import Showing
from recommender.participants.visits import may_visit
from recommender.recommending import subscriptions
from recommender.recommending.subscriptions import UNSUBSCRIBE_SALT, address_of, mark_of, set_subscription
from recommender.recommending.tracking import CLICKS, LINK_SALT, link_stands, log_click


def web_address(item: Item) -> str:
    """The item's URL if a browser can safely be sent there, or else nothing."""
    url = item.url.strip()
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and url.isprintable():
            return url if len(iri_to_uri(url)) <= MAX_URL_LENGTH else ""
    return ""


@login_not_required
@require_safe
def jump(request: HttpRequest, token: str) -> HttpResponse:
    """The link names an item and never an address, so it can lead nowhere else."""
    person_pk, item_pk, channel, showing_pk, *proof = _unsigned(token, LINK_SALT)
    person = Person.objects.filter(pk=person_pk, batch__version__isnull=False).first()
    if person is None or not link_stands(person, *proof):
        return _ended(request, "Open the item from your own page, or ask for a new invitation.")
    item = get_object_or_404(Item.objects.published(person.ontology_id), pk=item_pk)
    if request.method == "GET" and not CLICKS.hit(str(person.pk)):
        log_click(person, item, channel, Showing.objects.filter(pk=showing_pk, person=person).first())
    if url := web_address(item):
        return HttpResponseRedirect(url)
    return _page(request, "item", person, {"item": item})


@login_not_required
@csrf_exempt  # mail programs post here; the signed link is the proof
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST unsubscribes, because mail scanners fetch every link."""
    target = _unsigned(token, UNSUBSCRIBE_SALT)
    person_pk, mark = target if isinstance(target, list) else (target, None)  # the oldest links have no mark
    person = Person.objects.filter(pk=person_pk).first()
    if person is None or mark not in (None, mark_of(person)):
        return _ended(request, "No more mail is sent for it.")
    if request.method == "POST":
        set_subscription(person, None)
    shown = {"subscribed": bool(address_of(person)), "library": person.ontology.name}
    return _page(request, "unsubscribe", person, shown)


@login_not_required
@csrf_exempt  # the signed link is the proof
@require_http_methods(["GET", "HEAD", "POST"])
def confirm_mail(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST confirms, because mail scanners fetch every link."""
    person_pk, asked = _unsigned(token, subscriptions.CONFIRM_SALT)
    waiting = subscriptions.awaiting_confirmation().filter(pk=person_pk, asked=asked)
    if (wish := waiting.first()) is None:
        return _ended(request, "It has been used, or is too old. Your Settings page can send another.")
    confirmed = request.method == "POST" and subscriptions.confirm(waiting)
    shown = {"confirmed": confirmed, "address": wish.unconfirmed, "library": wish.person.ontology.name}
    return _page(request, "confirm", wish.person, shown)


def _page(request: HttpRequest, name: str, person: Person, shown: dict[str, Any]) -> HttpResponse:
    own_page = reverse("my:suggestions", args=[person.pk]) if may_visit(request, person) else ""
    return render(request, f"recommending/{name}.html", shown | {"own_page": own_page})


def _ended(request: HttpRequest, advice: str) -> HttpResponse:
    shown = {"title": "This link no longer works", "advice": advice}
    return render(request, "participants/closed.html", shown, status=404)


def _unsigned(token: str, salt: str) -> Any:
    try:
        return signing.Signer(salt=salt).unsign_object(token)
    except signing.BadSignature:
        raise Http404("This link is incomplete or was changed.") from None
