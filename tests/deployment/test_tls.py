"""The site behind a real nginx, configured as the manual says. Visitors are addresses of the loopback net."""

import http.client
import re
import shutil
import ssl
import subprocess
from http.cookies import SimpleCookie
from urllib.parse import urlencode

import pytest

from core.errors import InputError
from core.throttle import address_of
from core.views import WRONG_PASSWORDS
from obum_site.deployment.proxy import ProxyMiddleware, require_proxy_for_https
from obum_site.deployment.strangers import WRONG_TOKENS
from tests.conftest import missing
from tests.deployment.processes import OBUM, running, wait_for_health
from tests.running_site import PASSWORD, ROOT, Site, free_port, wait_until

HOST = "obum.example.org"


class Visitor:
    """Connects to loopback from an address of its own, and checks the certificate for HOST."""

    def __init__(self, folder, port, address):
        self.tls = ssl.create_default_context(cafile=folder / "certificate.pem")
        self.port, self.address, self.cookies = port, address, SimpleCookie()

    def send(self, path, form=None, **headers):
        link = http.client.HTTPConnection("127.0.0.1", self.port, source_address=(self.address, 0))
        link.connect()
        link.sock = self.tls.wrap_socket(link.sock, server_hostname=HOST)
        usual = {
            "Host": f"{HOST}:{self.port}",
            "Origin": f"https://{HOST}:{self.port}",
            "Content-Type": "application/x-www-form-urlencoded",
            "Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in self.cookies.items()),
        }
        body = form and urlencode({**form, "csrfmiddlewaretoken": self.cookies["obum_csrf"].value})
        link.request("POST" if form else "GET", path, body, usual | headers)
        response = link.getresponse()
        response.text = response.read().decode()
        link.close()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        return response


def nginx(folder, port, site):
    subject = ["-subj", f"/CN={HOST}", "-addext", f"subjectAltName=DNS:{HOST}"]
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem"
    subprocess.run([*make.split(), *subject], cwd=folder, check=True, capture_output=True)
    server = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/reference/deployment.md").read_text(), re.DOTALL)[
        1
    ]
    server = server.replace("http://127.0.0.1:8000", site.url).replace("/etc/ssl/obum", str(folder))
    server = server.replace("listen 443", f"listen 127.0.0.1:{port}")
    temporary = "".join(f"{n}_temp_path {n};" for n in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {temporary}\n{server} }}"
    )
    return running(["nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"], folder / "nginx.log")


def test_the_site_works_through_a_tls_proxy(tmp_path):
    if not shutil.which("nginx"):
        missing("nginx is not installed")
    port, log = free_port(), tmp_path / "web.log"
    site = Site(tmp_path, OBUM_URL=f"https://{HOST}:{port}", OBUM_PROXIES="1")
    del site.environment["DJANGO_ALLOW_ASYNC_UNSAFE"]
    assert "no issues" in site.command("check", "--deploy", "--fail-level", "WARNING")
    site.command("prepare", "--no-demo")
    web = running([*OBUM, "web", "--port", str(site.port)], log, env=site.environment)
    with web as process, nginx(tmp_path, port, site):
        wait_for_health(f"{site.url}/healthz", process, log)
        wait_until((tmp_path / "nginx.pid").exists)
        plain = http.client.HTTPConnection("127.0.0.1", site.port)
        plain.request("GET", "/sign-in/")
        assert plain.getresponse().headers["Location"] == f"https://{HOST}:{port}/sign-in/"

        ann, guesser = (Visitor(tmp_path, port, address) for address in ("127.0.0.2", "127.0.0.3"))
        for number in range(2 * WRONG_TOKENS.most + 1):  # twice, as a window may end meanwhile
            forged = dict.fromkeys(("X-Forwarded-For", "X_Forwarded_For"), f"192.0.2.{number}")
            if (status := guesser.send("/api/v1/jobs/", Authorization="Bearer no", **forged).status) != 401:
                break
        assert status == 429
        assert ann.send("/api/v1/jobs/", Authorization="Bearer no").status == 401
        guesser.send("/sign-in/")
        guess = {"username": "admin", "password": "wrong"}
        assert any(
            "Too many" in guesser.send("/sign-in/", guess).text for _ in range(2 * WRONG_PASSWORDS.most + 1)
        )

        assert "max-age=31536000" in ann.send("/sign-in/").headers["Strict-Transport-Security"]
        assert ann.send("/sign-in/", {"username": "admin", "password": PASSWORD}).status == 302
        assert ann.cookies["obum_session"]["secure"] and ann.cookies["obum_csrf"]["secure"]
        token = {"name": "Through the proxy", "scope": "read", "days": 1}
        assert ann.send("/account/tokens/", token, Origin="https://elsewhere.example").status == 403
        assert ann.send("/account/tokens/", token).status < 400
        assert token["name"] in ann.send("/account/tokens/").text
        assert ann.send("/", Host="elsewhere.example").status == 400


@pytest.mark.parametrize(
    ("proxies", "header", "caller"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "192.0.2.9, 192.0.2.1", "192.0.2.1"),
        (2, "192.0.2.9,192.0.2.1, 192.0.2.200", "192.0.2.1"),
        (2, "192.0.2.9", "127.0.0.1"),
        (1, "192.0.2.1:4711", "192.0.2.1"),
        (1, "[2001:db8::7]:4711", "2001:db8::/64"),
        (1, "192.0.2.9, unknown", "127.0.0.1"),
        (1, "", "127.0.0.1"),
    ],
)
def test_only_the_proxies_own_entries_count(rf, settings, proxies, header, caller):
    settings.PROXIES = proxies
    assert ProxyMiddleware(address_of)(rf.get("/", HTTP_X_FORWARDED_FOR=header)) == caller


def test_another_header_replaces_the_usual_one(rf, settings):
    settings.PROXIES, settings.PROXY_HEADER = 1, "Visitor"
    request = rf.get("/", HTTP_X_FORWARDED_FOR="192.0.2.9", HTTP_VISITOR="192.0.2.1")
    assert ProxyMiddleware(address_of)(request) == "192.0.2.1"


def test_without_a_proxy_no_header_makes_a_request_secure(rf, settings):
    assert not rf.get("/", HTTP_X_FORWARDED_PROTO="https").is_secure()
    settings.SECURE_SSL_REDIRECT = True
    with pytest.raises(InputError, match="OBUM_PROXIES"):
        require_proxy_for_https()
