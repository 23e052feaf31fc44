"""EMAIL_URL, as far as a mail server on this machine."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.mail import EmailMessage, mailers

from obum_site.mailers import mailers_for


def take_one_mail(listener):
    """The least that an SMTP server says. Returns all that it heard."""
    heard, in_text = [], False
    with listener.accept()[0] as connection:
        connection.sendall(b"220 ready\r\n")
        for line in connection.makefile("rb"):
            heard.append(line.decode().strip())
            if line.upper() == b"DATA\r\n":
                in_text = True
                connection.sendall(b"354 go on\r\n")
            elif not in_text or line == b".\r\n":
                in_text = False
                connection.sendall(b"250 ok\r\n")
    return heard


def test_mail_reaches_the_server_that_the_address_names(settings):
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as thread:
        listener.settimeout(30)
        settings.MAILERS = mailers_for(f"smtp://127.0.0.1:{listener.getsockname()[1]}")
        heard = thread.submit(take_one_mail, listener)
        assert EmailMessage("Wines", "Barbera", to=["ann@example.org"]).send() == 1
        assert {"Subject: Wines", "To: ann@example.org", "Barbera"} <= set(heard.result())


@pytest.mark.parametrize(
    ("scheme", "port", "expected"),
    [("smtp+tls", ":2525", (2525, True, False)), ("smtp+ssl", "", (465, False, True))],
)
def test_encryption_and_credentials_come_from_the_address(settings, scheme, port, expected):
    settings.MAILERS = mailers_for(f"{scheme}://ann%40example.org:p%2Fw@mail.example.org{port}")
    mailer = mailers.default
    assert (mailer.host, mailer.username, mailer.password) == ("mail.example.org", "ann@example.org", "p/w")
    assert (mailer.port, mailer.use_tls, mailer.use_ssl) == expected and mailer.timeout


def test_mail_can_go_to_a_folder_or_nowhere(settings, tmp_path):
    assert mailers_for("") == mailers_for("dummymail://") == {}
    settings.MAILERS = mailers_for(f"filemail:///{tmp_path}")
    EmailMessage("Wines", "Barbera", to=["ann@example.org"]).send()
    assert ["Barbera" in file.read_text() for file in tmp_path.iterdir()] == [True]
