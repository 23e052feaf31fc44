"""The pages that signed links lead to. They need no account."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.utils.encoding import iri_to_uri
from django.utils.http import MAX_URL_LENGTH
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from propagation.models import Item, Person
from recommender.models.recommending import Showing
from recommender.recommending.subscriptions import UNSUBSCRIBE_SALT, address_of, set_subscription
from recommender.recommending.tracking import CLICKS, LINK_SALT, log_click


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
    person_pk, item_pk, channel, showing_pk = _unsigned(token, LINK_SALT)
    person = get_object_or_404(Person, pk=person_pk, batch__version__isnull=False)
    item = get_object_or_404(Item.objects.published(person.ontology_id), pk=item_pk)
    if request.method == "GET" and not CLICKS.hit(str(person.pk)):
        log_click(person, item, channel, Showing.objects.filter(pk=showing_pk, person=person).first())
    if url := web_address(item):
        return HttpResponseRedirect(url)
    return render(request, "recommending/item.html", {"item": item})


@login_not_required
@csrf_exempt  # mail programs post here; the signed link is the proof
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST unsubscribes, because mail scanners fetch every link."""
    person = get_object_or_404(Person, pk=_unsigned(token, UNSUBSCRIBE_SALT))
    if request.method == "POST":
        set_subscription(person, None)
    shown = {"subscribed": bool(address_of(person)), "library": person.ontology.name}
    return render(request, "recommending/unsubscribe.html", shown)


def _unsigned(token: str, salt: str) -> Any:
    try:
        return signing.Signer(salt=salt).unsign_object(token)
    except signing.BadSignature:
        raise Http404("This link is incomplete or was changed.") from None
