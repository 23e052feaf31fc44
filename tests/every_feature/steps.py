"""The steps, in order. One that starts a job yields the job's id, and goes on when the job is done."""

import json
import random
import re
import secrets
from datetime import date, timedelta
from urllib.parse import quote, urlsplit

from django.core import mail as django_mail

from tests.every_feature import inside
from tests.library.samples import squid

BRANCHES = {
    "red": ["barbera", "nebbiolo", "merlot", "syrah"],
    "white": ["riesling", "arneis", "muscat", "soave"],
    "beer": ["stout", "porter", "lager", "saison"],
}
LEAVES = [leaf for leaves in BRANCHES.values() for leaf in leaves]
PERSON = "zq-took-part-7431"  # found nowhere by chance
PEOPLE = [PERSON, *(f"taster-{number:02}" for number in range(1, 24))]
ITEMS_PER_LEAF = 4
ON_REQUEST = ("reasoner", "erase")

STEPS = {}


def step(function):
    STEPS[function.__name__] = function
    return function


def _hierarchy(tour, *more):
    links = [("drink", ""), *((branch, "drink") for branch in BRANCHES), ("cider", "drink"), *more]
    links += [(leaf, branch) for branch, leaves in BRANCHES.items() for leaf in leaves]
    text = tour.text
    rows = [
        [text(name), parent and text(parent), text(name.title()), text(f"{name} drink"), text(f"Of {name}.")]
        for name, parent in links
    ]
    return tour.table("drinks", ["id", "parent", "label", "synonyms", "definition"], rows)


def _import(tour, *files):
    return tour.api("POST", "imports/", files=files)["job"]


def _newest_import(tour):
    return tour.api("GET", "imports/")[0]["id"]


def _edit(tour, *operations):
    revision = tour.api("GET", "")["revision"]
    body = {"base_revision": revision, "operations": operations, "message": tour.text("Tidy up")}
    return tour.api("POST", "changes/", body)


@step
def ontology(tour):
    made, text = tour.made, tour.text
    form = {"slug": made.slug, "name": text("Drinks")}
    yield tour.admin.expect("POST", "/api/v1/ontologies/", form=form, files=[_hierarchy(tour)]).json()["job"]
    tour.api("PATCH", "", {"description": text("Simulated tastings")})
    made.person, made.concept, made.item = text(PERSON), text("red"), text("barbera-0")


@step
def items(tour):
    text = tour.text
    rows = [
        [
            text(f"{leaf}-{number}"),
            text(leaf) if number or leaf == "barbera" else "",
            text(f"{leaf.title()} no. {number}"),
            text(f"Tasting {leaf} in the cellar, a {branch} drink"),
            f"https://drinks.example/{leaf}/{number}",
            "; ".join(text(PEOPLE[(place + shift) % 6]) for shift in (0, number + 1)),
            2018 + number,
        ]
        for branch, leaves in BRANCHES.items()
        for place, leaf in enumerate(leaves)
        for number in range(ITEMS_PER_LEAF)
    ]
    header = ["item", "concept", "title", "text", "url", "authors", "year"]
    yield _import(tour, tour.table("items", header, rows))


@step
def people(tour):
    text = tour.text
    rows = [[text(who), text(f"region {place % 2}")] for place, who in enumerate(PEOPLE)]
    yield _import(tour, tour.table("people", ["person", text("region")], rows))


@step
def feedback(tour):
    """Dated actions on items, with two rows that are rejected."""
    text, dice, rows = tour.text, random.Random(1), []
    for place, who in enumerate(PEOPLE):
        liked = list(BRANCHES.values())[place % len(BRANCHES)]
        for day in range(1, 9):
            item = f"{dice.choice(liked if day % 4 else LEAVES)}-{dice.randrange(1, ITEMS_PER_LEAF)}"
            action = "like" if day > 1 else text("sniff")
            rows.append([text(who), text(item), action, f"2024-03-{day + 12}T12:00:00"])
    rows += [[text(PERSON), text("stout-1"), "like", text("some day")], ["", text("stout-1"), "like", ""]]
    yield _import(tour, tour.table("feedback", ["person", "item", "action", "time"], rows))
    tour.made.ids["import"] = _newest_import(tour)


@step
def ratings(tour):
    """By the page, which keeps the uploaded file."""
    text, dice, rows = tour.text, random.Random(2), []
    for who in PEOPLE:
        for branch, leaves in BRANCHES.items():
            taste = dice.randint(2, 4)
            rows += [[text(who), text(name), taste + dice.randint(-1, 1)] for name in (branch, *leaves)]
    rows.append([text(PERSON), text("no such drink"), 3])
    file = tour.table("ratings", ["person", "concept", "rating"], rows)
    (batch,) = tour.page("data/upload/", files=[file]).json()["staged"]
    yield int(tour.page("data/import/", form={"batch": batch}).headers["Location"].rpartition("job=")[2])


@step
def calls(tour):
    made, text = tour.made, tour.text
    event = {"person": made.person, "concept": text("cider"), "action": "buy", "id": text("order-1")}
    assert not tour.api("POST", "feedback/", [event])["rejected"]
    item = {"item": text("cider-1"), "concept": text("cider"), "title": text("Dry cider")}
    assert not tour.api("POST", "items/", [item])["rejected"]


@step
def mistaken_import(tour):
    rows = [[tour.text(who), tour.text("lager")] for who in (PERSON, "passer-by")]
    yield _import(tour, tour.table("mistake", ["person", "concept"], rows))
    tour.made.ids["undone"] = _newest_import(tour)


@step
def undo(tour):
    yield tour.api("DELETE", f"imports/{tour.made.ids['undone']}/")["job"]


@step
def staged_upload(tour):
    rows = [[tour.made.person, tour.text(name), tour.text("sip")] for name in ("soave", "unheard of")]
    file = tour.table("waiting", ["person", "concept", "action"], rows)
    (tour.made.ids["staged"],) = tour.page("data/upload/", files=[file]).json()["staged"]


@step
def edits(tour):
    text = tour.text
    _edit(tour, {"op": "add", "concept": "perry", "label": text("Perry"), "parent": text("cider")})
    _edit(tour, {"op": "rename", "concept": text("lager"), "label": text("Pale lager")})
    _edit(tour, {"op": "link", "concept": text("muscat"), "parent": text("red")})
    tour.made.ids["revision"] = tour.api("GET", "")["revision"]


@step
def impact(tour):
    operations = [{"op": "move", "concept": tour.text("stout"), "to": tour.text("white")}]
    assert tour.api("POST", "impact/", {"operations": operations})["people"]
    yield tour.transport.call(inside.start_impact, tour.made.slug, operations)


@step
def compare_release(tour):
    yield tour.api("POST", "releases/", files=[_hierarchy(tour, ("mead", "drink"))])["job"]


@step
def apply_release(tour):
    release = tour.made.results["compare_release"]["release"]
    body = {"otherwise": "local", "message": tour.text("Second release")}
    yield tour.api("POST", f"releases/{release}/", body)["job"]


@step
def pending_release(tour):
    file = _hierarchy(tour, ("mead", "beer"), ("sake", "drink"))
    yield tour.api("POST", "releases/", files=[file])["job"]
    tour.made.ids["release"] = tour.made.results["pending_release"]["release"]


@step
def reasoner(tour):
    yield tour.api("POST", "reasoner/", {})["job"]


@step
def contexts(tour):
    made, text = tour.made, tour.text
    made.context, made.cohort = text("wine fair"), text("regulars").replace("=", ":")  # no cohort has "="
    fair = {
        "name": made.context,
        "description": text("Wines only"),
        "surface": {text("red"): 1, text("white"): 2},
        "weights": {text("sniff"): 0.2},
    }
    made.ids["context"] = tour.api("POST", "contexts/", fair)["id"]
    crowd = {"name": text("crowd"), "parameters": {"model": "calibrated"}}
    made.ids["calibrated"] = tour.api("POST", "contexts/", crowd)["id"]
    tour.api("POST", "cohorts/", {"name": made.cohort, "people": [text(who) for who in PEOPLE[:12]]})


@step
def calibration(tour):
    yield tour.transport.call(inside.start_calibration, tour.made.ids["calibrated"])


@step
def population(tour):
    yield tour.api("POST", f"contexts/{tour.made.ids['context']}/population/")["job"]


@step
def documents(tour):
    files = [(f"{tour.text('casks')}.html", tour.web_page("casks"))]
    yield tour.api("POST", "library/documents/", form={"concept": tour.text("stout")}, files=files)["job"]
    tour.made.ids["item"] = tour.api("GET", "library/search/", q="barbera")["items"][0]["id"]


@step
def fetch(tour):
    tour.api("PUT", "library/hosts/", {"hosts": [tour.host]})
    yield tour.api("POST", "library/fetch/", {"url": f"http://{tour.host}/barrels"})["job"]


@step
def logs(tour):
    user = quote(tour.made.person, safe="")
    lines = squid(user, "https://drinks.example/merlot/1") + squid(user, "https://drinks.example/none")
    yield tour.api("POST", "library/logs/", files=[(f"{tour.text('access')}.log", lines.encode())])["job"]


@step
def classifier(tour):
    text = tour.text
    tour.api("POST", "classifier/corrections/", {"item": text("syrah-1"), "concept": text("merlot")})
    proposal = {"item": text("soave-1"), "concept": text("arneis"), "person": tour.made.person}
    tour.api("POST", "classifier/proposals/", proposal)
    tour.made.ids["proposal"] = tour.api("GET", "classifier/proposals/")["items"][0]["id"]
    yield tour.api("POST", "classifier/train/")["job"]


@step
def trial(tour):
    text = tour.text
    groups = [
        {"name": text("deep"), "may_draw": True},
        {"name": text("flat"), "flat": True, "may_draw": True},
    ]
    body = {"name": text("Deep or flat"), "description": text("Two arms"), "seed": 1, "groups": groups}
    tour.made.ids["trial"] = tour.api("POST", "trials/", body)["id"]


@step
def daily_run(tour):
    yield tour.api("POST", "recommendations/run/")["job"]
    tour.api("POST", "recommendations/", {"person": tour.made.person})
    tour.api("POST", "clicks/", {"person": tour.made.person, "item": tour.made.item})


@step
def participant(tour):
    made, text = tour.made, tour.text
    (invited,) = tour.api("POST", "invitations/", {"person": made.person})["links"]
    made.links["join"] = urlsplit(invited["link"]).path
    made.links["home"] = tour.participant.expect("GET", made.links["join"]).headers["Location"]
    made.ids["invitation"] = int(made.links["home"].split("/")[2])
    card = tour.own("GET", "suggestions/")["items"][0]
    made.links["go"] = card["link"]
    tour.participant.expect("GET", card["link"])
    tour.own(
        "POST", f"items/{card['id']}/", {"verdict": "interesting", "quality": 4, "topic": text("porter")}
    )
    period = {"start": str(date.today() - timedelta(9)), "end": str(date.today() + timedelta(9))}
    made.ids["bar"], removed = (
        tour.own("POST", "bars/", {"topic": text(topic), "level": 0.8, **period})["id"]
        for topic in ("beer", "white")
    )
    tour.own("DELETE", f"bars/{removed}/")
    file = f"{text('my paper')}.html", tour.web_page("corks")
    tour.own("POST", "papers/", form={"topic": text("syrah")}, files=[file])


@step
def participants_paper(tour):
    yield tour.own("POST", "papers/", {"topic": tour.text("saison"), "url": f"http://{tour.host}/yeast"})[
        "job"
    ]


@step
def mail(tour):
    if tour.transport.sends_mail:
        tour.made.email = f"{PERSON}@example.org"
        tour.own("PUT", "mail/", {"address": tour.made.email})
        yield tour.transport.call(inside.start_mail, tour.made.email)
        tour.own("PUT", "mail/", {"address": f"new.{tour.made.email}"})  # which stays unconfirmed
        for sent in getattr(django_mail, "outbox", [])[-1:]:  # only in this process
            tour.made.links["confirm"] = "".join(re.findall(r"/my/mail/\S+", sent.body))


@step
def trial_figures(tour):
    yield tour.transport.call(inside.start_trial_figures, tour.made.ids["trial"])


@step
def knowledge_source(tour):
    def literal(words):
        return json.dumps(tour.text(words))

    turtle = f"""
        @prefix : <https://group.example/> . @prefix dct: <http://purl.org/dc/terms/> .
        :newcomer <http://xmlns.com/foaf/0.1/name> {literal("A newcomer")} ; :mentors :student .
        :paper dct:title {literal("On stout")} ; dct:creator :newcomer, :student ; dct:issued 2019 ;
            dct:subject {literal("stout")}, {literal("an unknown topic")} .
    """
    yield tour.api("POST", "coldstart/sources/", files=[(f"{tour.text('group')}.ttl", turtle.encode())])[
        "job"
    ]


@step
def relations(tour):
    rows = [[tour.text(who), tour.text("apprentice"), tour.text("mentors")] for who in PEOPLE[:2]]
    file = tour.table("relations", ["person", "other", "relation"], rows)
    started = tour.api("POST", "coldstart/sources/", files=[file])
    tour.made.ids["source"] = started["source"]
    yield started["job"]


@step
def bootstrap(tour):
    yield tour.api("POST", "coldstart/bootstrap/", {"everyone": True})["job"]


@step
def coldstart_experiment(tour):
    yield tour.api("POST", "coldstart/experiments/", {"years": 2})["job"]


@step
def evaluation(tour):
    started = tour.api("POST", "runs/", {"protocol": "leaf", "splits": 2})
    tour.made.ids["run"] = started["run"]
    yield started["job"]


@step
def sweep(tour):
    axes = {"k": [0.5, 2], "c": [1, 3], "max_p": [None], "sigma": [0.5]}
    started = tour.api("POST", "runs/", {"kind": "sweep", "protocol": "leaf", "splits": 2, "axes": axes})
    tour.made.ids["sweep"] = started["run"]
    yield started["job"]


@step
def questionnaire(tour):
    made, text = tour.made, tour.text
    words = {
        name: text(name) for name in ("title", "intro", "consent", "question", "low_label", "high_label")
    }
    body = {**words, "order": "fixed", "concepts": [text(leaf) for leaf in LEAVES[:3]]}
    created = tour.api("POST", "questionnaires/", body)
    made.ids["questionnaire"], link = created["id"], urlsplit(created["link"]).path
    made.links["questionnaire"] = link
    visitor, made.secret = tour.transport.browser(), secrets.token_hex(16)

    def send(name, **body):
        return visitor.expect("POST", f"{link}{name}/", {"secret": made.secret, **body}).json()

    view = send("consent", consent_digest=send("state")["consent_digest"])
    for value in 5, 2, 4:
        view = send("answer", question=view["respondent"]["questions"][-1]["question"], value=value)
    address = f"/api/v1/ontologies/{made.slug}/questionnaires/{created['id']}/respondents/"
    made.respondent = tour.admin.expect("GET", address).content.decode().splitlines()[1].partition(",")[0]


@step
def accounts(tour):
    """A token, and an account that is the person's own."""
    name = f"member-{tour.made.slug}"
    member = {"username": name, "role": "participant", "password": secrets.token_hex(8)}
    assert tour.page("settings/", form={**member, "person": tour.made.person}).status == 302
    tour.admin.expect("POST", "/account/tokens/", form={"name": tour.text("script"), "scope": "read"})


@step
def export_events(tour):
    started = tour.api("POST", "exports/", {"kind": "events", "format": "csv"})
    tour.made.ids["export"] = started["id"]
    yield started["job"]


@step
def export_profiles(tour):
    body = {"kind": "profiles", "format": "turtle", "context": tour.made.context, "cohort": tour.made.cohort}
    yield tour.api("POST", "exports/", body)["job"]


@step
def index_events(tour):
    yield tour.transport.call(inside.start_indexing, tour.made.slug)


@step
def erase(tour):
    yield tour.api("POST", "privacy/erasures/", {"person": tour.made.person})["job"]
