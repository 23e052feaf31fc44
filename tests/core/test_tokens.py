import re

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from core.models import Token
from core.tokens import issue_token


@pytest.fixture
def statuses(ontology):
    """What a token gets when it reads, sends feedback, and changes something else."""

    def ask(secret):
        client = APIClient(headers={"Authorization": f"Bearer {secret}"})
        address = f"/api/v1/ontologies/{ontology.slug}/"
        feedback = client.post(f"{address}feedback/", [{"person": "ann", "concept": "red"}])
        return [
            r.status_code for r in (client.get(address), feedback, client.patch(address, {"name": "New"}))
        ]

    return ask


@pytest.mark.parametrize(
    ("scope", "expected"),
    [("all", [200, 200, 200]), ("read", [200, 403, 403]), ("feedback", [403, 200, 403])],
)
def test_a_token_works_within_its_scope(client_as, statuses, scope, expected):
    assert statuses(issue_token(client_as("admin").user, "Shop", scope)) == expected


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(client_as, statuses):
    client = client_as("admin")
    page = client.post("/account/tokens/", {"name": "Shop", "scope": "all"}, format="multipart")
    secret = re.search(r"obum_[\w-]{40,}", page.text)[0]
    assert secret not in client.get("/account/tokens/").text + str(Token.objects.values().get())
    revoke = f"/account/tokens/{Token.objects.get().pk}/revoke/"
    client_as("admin").post(revoke)
    assert statuses(secret) == [200] * 3
    client.post(revoke)
    assert statuses(secret) == [401] * 3


def test_a_token_ends_with_its_time_or_its_account(client_as, statuses):
    user = client_as("admin").user
    expired = issue_token(user, "Old", days=1)
    Token.objects.update(expires=timezone.now())
    assert statuses(expired) == [401] * 3
    fresh = issue_token(user, "New")
    user.is_active = False
    user.save()
    assert statuses(fresh) == [401] * 3
