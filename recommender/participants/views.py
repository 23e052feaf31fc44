"""The way in, a participant's pages, and the researcher's page of invitations."""

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from core import throttle
from core.access import Ability
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from propagation.people.cohorts import list_cohorts
from recommender.library import allowed_hosts
from recommender.participants import visits
from recommender.participants.drawing import require_drawing
from recommender.recommending import address_of, mail_is_configured, treatment_of
from recommender.recommending.subscriptions import unconfirmed_address_of

# Wrong links are counted apart from right ones, or one mistyping visitor would lock out a shared address.
WRONG_LINKS = throttle.Throttle("wrong invitations", most=20, seconds=600)
OPENINGS = throttle.Throttle("opened invitations", most=60, seconds=600)


@login_not_required
@require_safe
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Redirects at once, so that the token stays in no address bar, bookmark or referrer."""
    invitation = visits.invitation_for(token)
    wait = OPENINGS.hit(str(invitation.pk)) if invitation else WRONG_LINKS.hit(throttle.address_of(request))
    response: HttpResponse
    if wait:
        response = closed(request, "Too many tries", "Please wait ten minutes, then try again.", 429)
        response["Retry-After"] = wait
    elif invitation:
        visits.enter(request, invitation)
        response = redirect("my:suggestions", invitation.pk)
    else:
        advice = "Check that you copied all of it. If you did, ask whoever invited you for a new one."
        response = closed(request, "This link does not work", advice, 404)
    response["Referrer-Policy"] = "no-referrer"
    return response


@login_not_required
@require_safe
@never_cache
def own_page(request: HttpRequest, me: int, name: str) -> HttpResponse:
    try:
        person = visits.visitor(request, me)
        treatment = treatment_of(person.ontology, person)
        if name == "interests":
            require_drawing(treatment)
    except PermissionDenied as refusal:
        return private(request, refusal)
    context = {
        "here": name,
        "person": person,
        "may_draw": treatment.may_draw,
        "has_account": visits.is_own_account(request, person),
        "hosts": lambda: allowed_hosts(person.ontology),
        "sends_mail": mail_is_configured(),
        "address": lambda: address_of(person),
        "unconfirmed": lambda: unconfirmed_address_of(person),
    }
    return render(request, f"participants/{name}.html", context)


@login_not_required
@require_POST
def leave(request: HttpRequest) -> HttpResponse:
    visits.leave(request)
    return closed(request, "You have signed out", "Open your invitation link whenever you want to return.")


def private(request: HttpRequest, refusal: PermissionDenied) -> HttpResponse:
    return closed(request, "This page is private", str(refusal), 403)


def closed(request: HttpRequest, title: str, advice: str, status: int = 200) -> HttpResponse:
    return render(request, "participants/closed.html", {"title": title, "advice": advice}, status=status)


@ontology_page(Ability.SEE_PEOPLE)
def invitations(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    context = {"cohorts": list_cohorts(ontology), "sends_mail": mail_is_configured()}
    return render(request, "participants/invitations.html", context)
