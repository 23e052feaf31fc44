"""One fully used ontology, whose every text is laden with HTML, shared by the tests of this folder."""

import socket

import pytest
from django.core import mail
from django.db import transaction
from django.test import override_settings

from tests.every_feature import InProcess, use_every_feature
from tests.routes.markup import laden
from tests.routes.sandbox import Sandbox


@pytest.fixture(scope="package")
def toured(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), override_settings(SITE_URL="http://testserver"), transaction.atomic():
        mail.outbox = []
        made = use_every_feature(InProcess(), laden, slug="used")
        yield made, list(mail.outbox)
        transaction.set_rollback(True)


@pytest.fixture
def made(toured, db):
    return toured[0]


@pytest.fixture
def sandbox(made):
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def offline(monkeypatch):
    """No generated address is looked up or fetched."""

    def refuse(*_, **__):
        raise OSError("The network is cut off in this test.")

    for name in "getaddrinfo", "gethostbyname":
        monkeypatch.setattr(socket, name, refuse)
    for name in "connect", "connect_ex":
        monkeypatch.setattr(socket.socket, name, refuse)
