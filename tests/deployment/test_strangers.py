"""Whatever answers without an account is throttled. The routes are discovered, so new ones are covered."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.test import Client

from core import throttle
from core.models import Tally
from core.tokens import issue_token
from obum_site.deployment import strangers
from tests.routes.addresses import placeholder_addresses

MOST = 2


@pytest.fixture(autouse=True)
def low_limits(db, monkeypatch):
    monkeypatch.setattr(throttle, "time", SimpleNamespace(time=lambda: 6010))
    for name, limit in list(vars(strangers).items()):
        if isinstance(limit, throttle.Throttle):
            monkeypatch.setattr(strangers, name, replace(limit, most=MOST))


def is_sent_to_sign_in(answer):
    return answer.status_code == 401 or answer.get("Location", "").startswith(("/sign-in/", "/admin/login/"))


def test_every_public_route_is_throttled_for_one_address_only():
    flooder, other, throttled = Client(REMOTE_ADDR="192.0.2.1"), Client(REMOTE_ADDR="192.0.2.2"), set()
    for address in sorted(set(placeholder_addresses()) - {"/healthz"}):
        for method in ("GET", "POST"):
            Tally.objects.all().delete()
            first = other.generic(method, address)
            if is_sent_to_sign_in(first) or first.status_code == 405:
                continue
            answers = [flooder.generic(method, address) for _ in range(MOST + 1)]
            assert (answers[-1].status_code, "Retry-After" in answers[-1]) == (429, True), (method, address)
            assert other.generic(method, address).status_code == first.status_code != 429, (method, address)
            throttled.add(address.split("/")[1])
    assert throttled >= {"sign-in", "admin", "q", "join", "my", "go", "unsubscribe"}


def test_wrong_tokens_are_throttled_and_right_ones_go_on():
    right = issue_token(User.objects.create_user("ann"), "test")
    statuses = [
        Client().get("/api/v1/jobs/", headers={"Authorization": f"Bearer {token}"}).status_code
        for token in ("a", "b", "c", right)
    ]
    assert statuses == [401, 401, 429, 200]


def test_trying_one_password_on_many_accounts_is_stopped(monkeypatch):
    monkeypatch.setattr(strangers, "PUBLIC_PAGES", replace(strangers.PUBLIC_PAGES, most=100))
    User.objects.create_user("ann", password="secret")

    def sign_in(name, address="192.0.2.1"):
        return Client(REMOTE_ADDR=address).post("/sign-in/", {"username": name, "password": "secret"})

    names = ["ann", "ann", "ann", "bob", "cy", "ann"]
    assert [sign_in(name).status_code for name in names] == [302, 302, 302, 200, 200, 429]
    assert sign_in("ann", "192.0.2.2").status_code == 302
