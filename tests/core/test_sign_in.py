import pytest
from django.contrib.auth.models import User


@pytest.mark.parametrize("address", ["/sign-in/", "/admin/login/"])
def test_wrong_passwords_are_throttled_for_their_sender_only(db, client, address, monkeypatch):
    monkeypatch.setattr("core.throttle.time.time", lambda: 1_800_000_000.0)
    User.objects.create_superuser("boss", password="right")

    def sign_in(password, sender="127.0.0.1"):
        return client.post(address, {"username": "boss", "password": password}, REMOTE_ADDR=sender)

    for _ in range(10):
        assert "correct username and password" in sign_in("wrong").text
    assert "Too many wrong passwords" in sign_in("right").text
    assert sign_in("right", sender="127.0.0.2").status_code == 302
