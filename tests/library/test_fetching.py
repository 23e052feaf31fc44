"""Every address here, allowed or refused, is that of a server that the test starts."""

import time

import pytest

from core import limits
from core.errors import InputError
from recommender.documents.fetching import fetch
from recommender.library import add_url
from recommender.library.fetching import allow_hosts

API = "/api/v1/ontologies/wine/library"


def test_fetching_is_off_until_an_admin_lists_the_host(client_as, serve, run_jobs):
    server, researcher = serve(), client_as("researcher")
    asked = {"url": f"{server.url}/go?/notes", "concept": "stout"}
    assert "Fetching is off" in researcher.post(f"{API}/fetch/", asked, format="json").json()["detail"]
    hosts = {"hosts": [f"{server.url}/", ""]}
    assert researcher.put(f"{API}/hosts/", hosts, format="json").status_code == 403
    assert client_as("admin").put(f"{API}/hosts/", hosts, format="json").json() == {"hosts": [server.host]}
    assert researcher.post(f"{API}/fetch/", asked, format="json").status_code == 202
    assert server.asked == []
    run_jobs()
    (item,) = researcher.get(f"{API}/search/?q=cellar&topic=beer").json()["items"]
    assert (item["title"], item["url"]) == ("Cask notes", asked["url"])


def test_a_known_address_is_not_fetched_again(ontology, serve):
    server = serve()
    allow_hosts(ontology, [server.host])
    item = add_url(ontology, f"{server.url}/notes")
    allow_hosts(ontology, [])
    assert add_url(ontology, f"{server.url}/notes/#part") == item
    assert server.asked == ["/notes"]


def test_unlisted_hosts_are_refused_also_after_a_redirect(serve):
    listed, other = serve(), serve()
    refused = {
        f"{other.url}/": "not among",
        f"http://localhost:{listed.server_port}/": "not among",
        f"http://{listed.host}@{other.host}/": "user name",
        f"ftp://{listed.host}/": "not a web address",
    }
    for url, cause in refused.items():
        for address in url, f"{listed.url}/go?{url}":
            with pytest.raises(InputError, match=cause):
                fetch(address, [listed.host])
    assert other.asked == []
    assert listed.asked == [f"/go?{url}" for url in refused]


def test_a_proxy_in_the_environment_is_not_used(serve, monkeypatch):
    server, proxy = serve(), serve()
    for name, value in {"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""}.items():
        monkeypatch.setenv(name, value)
    fetch(f"{server.url}/é x", [server.host])
    assert (server.asked, proxy.asked) == (["/%C3%A9%20x"], [])


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("large", "larger"),
        ("slow", "took more"),
        ("loop", "redirects more"),
        ("missing", "404"),
        ("cut", "broke off"),
    ],
)
def test_limits_and_failures_name_their_cause(serve, monkeypatch, path, cause):
    monkeypatch.setattr(limits, "FETCH_BYTES", 10_000)
    monkeypatch.setattr(limits, "FETCH_SECONDS", 0.3 if path == "slow" else 30)
    server, started = serve(), time.monotonic()
    with pytest.raises(InputError, match=cause):
        fetch(f"{server.url}/{path}", [server.host])
    assert path != "slow" or time.monotonic() - started < 3  # the whole trickle takes longer


@pytest.mark.parametrize("entry", ["*", "*.wine.example", "wine.example/papers", "wine.example:port"])
def test_only_hosts_can_be_listed(ontology, entry):
    with pytest.raises(InputError, match="is not a host"):
        allow_hosts(ontology, [entry])
