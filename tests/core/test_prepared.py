"""A prepared query gives what the ORM would."""

import pytest
from django.contrib.auth.models import User
from django.forms.models import model_to_dict

from core.models import Token
from core.prepared import Prepared
from core.tokens import issue_token

pytestmark = [pytest.mark.django_db, pytest.mark.database]


@Prepared
def tokens_of(name, username):
    return Token.objects.select_related("user").filter(user__username=username, scope="all", name=name)


def test_each_call_has_its_own_arguments_and_fresh_rows(django_assert_num_queries):
    for username in ("ann", "100%s' OR ''='"):
        assert tokens_of.one("script", username) is None
        issue_token(User.objects.create_user(username), "script", days=3)
        expected = Token.objects.select_related("user").get(user__username=username)
        with django_assert_num_queries(1):
            found = tokens_of.one("script", username)
            assert (found.expires, found.user.date_joined) == (expected.expires, expected.user.date_joined)
        assert model_to_dict(found) == model_to_dict(expected)
        assert model_to_dict(found.user) == model_to_dict(expected.user)
    assert tokens_of.one("ann", "script") is None
