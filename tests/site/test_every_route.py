"""Walks every address that the site has, so that a new one cannot be open by accident."""

import re

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver
from rest_framework.test import APIClient

from propagation.imports import import_table

METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
SECRET_PERSON = "person-not-for-curators"
OPEN = ("/healthz", "/sign-in/", "/admin/login/", "/my/leave/")
# These need no account, but a secret in the address or in the session.
BY_LINK = ("/q/", "/join/", "/my/", "/go/", "/unsubscribe/")
STAND_INS = {"slug": "wine", "int": "1", "uuid": "00000000-0000-0000-0000-000000000000"}


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        elif "(?P" not in route:
            yield re.sub(r"<(?:(\w+):)?\w+>", lambda found: STAND_INS.get(found[1], "x"), route)


def answers(client, addresses, methods=METHODS, query=""):
    for address in addresses:
        for method in methods:
            with transaction.atomic():
                yield method, address, client.generic(method, address + query)
                transaction.set_rollback(True)


@pytest.fixture
def addresses(ontology):
    import_table(ontology, "events.csv", f"person,concept\n{SECRET_PERSON},red\n".encode())
    return sorted(set(routes()))


def within_ontology(addresses):
    return [address for address in addresses if "/wine/" in address]


def test_nobody_gets_in_without_signing_in(addresses):
    for method, address, answer in answers(APIClient(), [a for a in addresses if not a.startswith(OPEN)]):
        is_sent_away = answer.status_code == 302 and re.match("/sign-in/|/admin/login/", answer["Location"])
        is_bad_link = address.startswith(BY_LINK) and answer.status_code in (302, 400, 403, 404, 405)
        assert is_sent_away or is_bad_link or answer.status_code == 401, (method, address)


def test_an_outsider_does_not_learn_that_an_ontology_exists(addresses, client_as):
    for method, address, answer in answers(client_as(None), within_ontology(addresses)):
        assert answer.status_code in (404, 405), (method, address)


def test_a_participant_changes_nothing_and_sees_only_their_own(addresses, client_as):
    allowed = {
        (method, address.partition("/wine/")[2])
        for method, address, answer in answers(client_as("participant"), within_ontology(addresses))
        if answer.status_code < 400
    }
    assert allowed == {("GET", "")}


@pytest.mark.parametrize("role", ["participant", "curator"])
@pytest.mark.parametrize("query", ["", f"?person={SECRET_PERSON}&concept=red&q=person"])
def test_individuals_are_hidden_from_those_who_may_not_see_them(addresses, client_as, role, query):
    for _, address, answer in answers(client_as(role), within_ontology(addresses), ["GET"], query):
        assert answer.status_code >= 300 or SECRET_PERSON.encode() not in answer.getvalue(), address


@pytest.mark.parametrize("role", ["curator", "researcher", "admin"])
def test_an_empty_request_never_crashes(addresses, client_as, role):
    for method, address, answer in answers(client_as(role), within_ontology(addresses), ["GET", "POST"]):
        assert answer.status_code < 500, (method, address)
