import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from propagation.imports import add_feedback, add_items
from propagation.models import Item
from recommender.library.fetching import allow_hosts
from recommender.models import Click, Correction, Showing
from recommender.recommending import address_of
from recommender.recommending.choosing import Adviser

PAPER = b"Roasting barley\n\n" + b"Dark malt gives a brew its taste of coffee and its colour. " * 20


def found(client, title="Stout no. 12"):
    return client.read("results", q=f'"{title}"')["items"][0]


def interest(client):
    return Adviser(client.person.ontology, client.person).taste.interest


def test_every_showing_and_click_is_logged(ann):
    suggested, result = ann.read("suggestions")["items"], found(ann)
    shown = list(Showing.objects.filter(person=ann.person).order_by("pk").values_list("item", "channel"))
    assert shown == [*((item["id"], "page") for item in suggested), (result["id"], "search")]
    assert ann.get(result["link"]).url == "https://example.org/stout/12"
    ann.get(suggested[1]["link"])
    assert list(Click.objects.order_by("pk").values_list("channel", "position")) == [
        ("search", 1),
        ("page", 2),
    ]


def test_search_narrows_to_a_topic_and_can_put_interests_first(visit):
    dan = visit("dan")
    assert dan.read("results", q="tasting", topic="barbera")["total"] == 24
    first = dan.read("results", q="tasting", topic="wine", personal=1)["items"][0]
    assert (first["topic"]["concept"], bool(first["reason"])) == ("white", True)


@pytest.mark.parametrize("model", ["anisotropic", "decay"])
def test_only_the_latest_verdict_counts(ann, library, model):
    library.contexts.update(parameters={"model": model})
    before, item = interest(ann), f"items/{found(ann)['id']}"
    earlier = (timezone.now() - timedelta(days=3, hours=1)).isoformat()
    add_feedback(library, [{"person": "ann", "item": "stout12", "action": "interesting", "time": earlier}])
    liked = interest(ann)
    ann.send(item, verdict="interesting")
    assert interest(ann) == pytest.approx(liked)
    ann.send(item, verdict="not_interesting")
    assert (found(ann)["verdict"], interest(ann).min() < 0) == ("not_interesting", True)
    ann.send(item, verdict="")
    assert (found(ann)["verdict"], interest(ann)) == ("", pytest.approx(before, abs=1e-9))


def test_quality_is_kept_and_leaves_the_profile_alone(ann, visit):
    before, item = interest(ann), f"items/{found(ann)['id']}"
    assert [ann.send(item, quality=score).status_code for score in (2, 5, 0, 6)] == [200, 200, 400, 400]
    assert (found(ann)["quality"], found(visit("bob"))["quality"]) == (5, None)
    assert interest(ann) == pytest.approx(before)


def test_a_corrected_topic_shows_to_its_author_alone(ann, visit):
    assert ann.send(f"items/{found(ann)['id']}", topic="white").json() == {"corrected": True}
    assert [found(who)["topic"]["concept"] for who in (ann, visit("bob"))] == ["white", "stout"]


def test_items_of_other_ontologies_are_out_of_reach(ann, make_ontology):
    add_items(make_ontology(name="other.csv"), [{"item": "alba1", "concept": "alba"}])
    assert ann.send(f"items/{Item.objects.latest('pk').pk}", quality=3).status_code == 404


def test_topics_are_a_hierarchy_or_a_flat_list(ann, treat):
    def listed(**query):
        return [(topic["concept"], topic["narrower"]) for topic in ann.read("topics", **query)["topics"]]

    assert (listed(), listed(topic="wine")) == ([("beer", 1), ("wine", 2)], [("red", 2), ("white", 0)])
    assert ann.read("topics", q="nebb")["topics"][0]["parent"] == "Red wine"
    treat(flat=True)
    assert listed()[:4] == [("barbera", 0), ("alba", 0), ("asti", 0), ("beer", 0)]
    assert "parent" not in ann.read("topics", q="nebb")["topics"][0]


def test_an_added_paper_counts_once_for_its_giver_and_waits_for_a_curator(ann):
    def add():
        return ann.send("papers", "multipart", topic="stout", file=SimpleUploadedFile("barley.txt", PAPER))

    before = interest(ann)
    assert add().json() == {"title": "Roasting barley"}
    once, proposal = interest(ann), Correction.objects.get()
    assert once[proposal.concept] > before[proposal.concept]
    assert (proposal.state, proposal.item.tags.count()) == ("proposed", 0)
    assert (add().status_code, interest(ann)) == (200, pytest.approx(once))
    assert found(ann, "Roasting barley")["topic"]["concept"] == "stout"


class OnePaper(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(PAPER)


def test_an_address_is_fetched_only_from_an_allowed_host(ann, visit, library, run_jobs):
    with HTTPServer(("127.0.0.1", 0), OnePaper) as server:
        host = f"127.0.0.1:{server.server_port}"
        paper = {"topic": "stout", "url": f"http://{host}/barley"}
        assert "add the file" in ann.send("papers", **paper).json()["detail"]
        allow_hosts(library, [host])
        threading.Thread(target=server.handle_request, daemon=True).start()
        job = ann.send("papers", **paper).json()["job"]
        assert ann.read(f"papers/{job}") == {"job": job}
        run_jobs()
    assert ann.read(f"papers/{job}") == ann.send("papers", **paper).json() == {"title": "Roasting barley"}
    bob = visit("bob")
    assert bob.get(f"{bob.data}papers/{job}/").status_code == 404


def test_the_weekly_mail_is_opt_in(ann, settings):
    def ask(address):
        return ann.put(f"{ann.data}mail/", {"address": address}).status_code

    assert ask("ann@example.org") == 400
    settings.SITE_URL = "https://obum.example.org"
    assert (ask("ann"), address_of(ann.person)) == (400, "")
    assert ask("ann@example.org") == 200
    assert "ann@example.org" in ann.get(f"{ann.home}settings/").text
    ann.delete(f"{ann.data}mail/")
    assert address_of(ann.person) == ""
