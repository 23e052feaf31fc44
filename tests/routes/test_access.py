"""Tries every route with every kind of caller, so that a new one cannot be open by accident."""

import re
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.test import Client

from core.models import Grant
from core.tokens import issue_token
from propagation.imports import add_feedback
from propagation.models import Item, Person
from recommender.participants.invitations import invite
from tests.routes.addresses import real_values, routes
from tests.routes.junk import Call
from tests.routes.markup import laden

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
ADMINS = {"admin", "superuser"}
STAFF = {*ADMINS, "curator", "researcher"}
ACCOUNTS = {*STAFF, "participant", "admin elsewhere", "no role"}
TOKENS = {"all token", "read token", "feedback token"}
AUDIENCES = {
    "anyone": {*ACCOUNTS, "nobody", "invited", *TOKENS},
    "invited": {"invited"},
    "accounts": ACCOUNTS,
    "any-staff": {*STAFF, "admin elsewhere"},
    "members": {*STAFF, "participant"},
    "staff": STAFF,
    "curators": {*ADMINS, "curator"},
    "researchers": {*ADMINS, "researcher"},
    "admins": ADMINS,
    "superuser": {"superuser"},
}
METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
PEOPLE = re.compile(rb"zq-took-part|taster-\d\d")


def short(path):
    return path.replace("/api/v1/ontologies/{slug}/", "API/").replace("/o/{slug}/", "PAGE/")


def declared_rules():
    lines = Path(__file__).with_name("rules.txt").read_text().splitlines()
    rows = (line.split() for line in lines if line and not line.startswith("#"))
    return {path: dict(rule.split("=") for rule in rules) for path, *rules in rows}


RULES = declared_rules()


def is_in_admin(route):
    return route.path.startswith("/admin/") and route.path not in RULES


def undeclared(found):
    def is_declared(route):
        return set(RULES.get(short(route.path), ())) == set(route.handlers or ["ANY"])

    return [f"{short(r.path)} {r.handlers or 'ANY'}" for r in found if not (is_in_admin(r) or is_declared(r))]


def allowed(route, method):
    if is_in_admin(route):
        return AUDIENCES["superuser"]
    rules = RULES[short(route.path)]
    audience, *scopes = rules.get("ANY", rules.get(method)).split("+")
    callers = AUDIENCES[audience]
    if route.handlers and route.path.startswith("/api/") and "admin" in callers:
        callers = callers | {f"{scope} token" for scope in ("all", *scopes, *["read"] * (method == "GET"))}
    return callers


def is_refusal(answer):
    is_sent_to_sign_in = re.match(
        r"/(sign-in|admin/login)/\?next=|/admin/$", answer.headers.get("Location", "")
    )
    return answer.status in (401, 403, 404, 405) or bool(is_sent_to_sign_in)


@pytest.fixture
def callers(made, ontology):
    """The tokens are those of the ontology's admin. `invited` has opened the person's link."""
    used = Person.objects.get(ident=made.person).ontology
    clients = {name: Client() for name in AUDIENCES["anyone"]}
    for name in ACCOUNTS:
        is_superuser = name == "superuser"
        user = User.objects.create(username=f"the {name}", is_superuser=is_superuser, is_staff=is_superuser)
        if name not in ("no role", "superuser"):
            role, _, elsewhere = name.partition(" ")
            Grant.objects.create(user=user, role=role, ontology=ontology if elsewhere else used)
        clients[name].force_login(user)
    for scope in "all", "read", "feedback":
        token = issue_token(User.objects.get(username="the admin"), scope, scope)
        clients[f"{scope} token"].defaults["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    clients["invited"].get(made.links["join"])
    return clients


@pytest.fixture
def ask(sandbox, callers):
    """Also checks what must hold for every answer."""
    sandbox.keep()

    def send(caller, call):
        answer = sandbox.send(callers[caller], *call.encoded())
        assert answer.headers["Content-Security-Policy"].startswith(CONTENT_SECURITY_POLICY), sandbox.doing
        assert answer.headers["X-Content-Type-Options"] == "nosniff", sandbox.doing
        assert not (is_refusal(answer) and sandbox.wrote), f"Refused to {caller}, but wrote: {sandbox.doing}"
        return answer

    yield send
    print(f"{sandbox.statuses.total():,} requests")
    assert not sandbox.faults


def test_every_route_has_a_rule_and_every_rule_a_route():
    assert undeclared(routes()) == [], "Say in tests/routes/rules.txt who may use these"
    assert set(RULES) <= {short(route.path) for route in routes()}


def test_a_new_route_or_method_lacks_a_rule():
    page, call = (
        next(r for r in routes() if short(r.path) == name) for name in ("PAGE/lab/", "API/heatmap/")
    )
    grown = type("Grown", (call.view.cls,), {"delete": None}).as_view()
    assert undeclared([page._replace(path="/new-page/"), call._replace(view=grown), page, call]) == [
        "/new-page/ ANY",
        "API/heatmap/ ['GET', 'DELETE']",
    ]


def callers_that_matter(route):
    """Every role, and nobody. The drill below tries the remaining pairs of route and caller."""
    if is_in_admin(route):
        return {"nobody", "admin"}
    unrelated = {"superuser", "no role", "invited", "all token"} if "slug" in route.parameters else set()
    return AUDIENCES["anyone"] - unrelated - (set() if route.path.startswith("/api/") else TOKENS)


def page_method(ask, address):
    return "POST" if ask("admin", Call("GET", address)).status == 405 else "GET"


def test_each_route_admits_exactly_those_whom_its_rule_names(ask, made):
    wrong = []
    for route in routes():
        address, tried = route.address(made), callers_that_matter(route)
        query = {"person": made.person} if route.path.endswith("/coldstart/rdf/") else {}
        for method in route.handlers or ["GET" if is_in_admin(route) else page_method(ask, address)]:
            answers = {caller: ask(caller, Call(method, address, query)) for caller in tried}
            admitted = {caller for caller, answer in answers.items() if not is_refusal(answer)}
            if differing := admitted ^ (allowed(route, method) & tried):
                wrong.append(f"{method} {route.path} is wrong for {differing}")
            if "slug" in route.parameters and answers["admin elsewhere"].status != 404:
                wrong.append(f"{method} {route.path} tells an outsider that the ontology exists")
    assert not wrong, "\n".join(wrong)


@pytest.mark.drill
def test_no_other_method_admits_anyone_else(ask, made):
    wrong = []
    for route in routes():
        address, declared = route.address(made), route.handlers or ["GET"]
        may = set().union(*(allowed(route, method) for method in declared))
        for method in METHODS:
            for caller in AUDIENCES["anyone"] - (allowed(route, method) if method in declared else may):
                if not is_refusal(ask(caller, Call(method, address))):
                    wrong.append((method, route.path, caller))
    assert not wrong, wrong


@pytest.mark.parametrize("caller", ["curator", "participant", "invited"])
def test_individuals_are_hidden_from_those_who_may_not_see_them(ask, made, caller):
    Item.objects.update(authors="")  # the simulated people also wrote the items, which anyone may know
    other = laden("taster-09")
    naming = {"person": other, "concept": made.concept, "q": "taster", "compare": f"person:{other}"}
    own, seen = {b"zq-took-part"} if caller == "invited" else set(), []
    for route in routes():
        if route.path == "/api/v1/" or "token" in route.parameters:
            continue  # the reference repeats the query, and a link with a secret is the person's own
        if "GET" in (route.handlers or ["GET"]) and caller in allowed(route, "GET"):
            for query in {}, naming:
                answer = ask(caller, Call("GET", route.address(made), query))
                if answer.status < 300 and (named := set(PEOPLE.findall(answer.content)) - own):
                    seen.append(f"{route.path} {list(query)} shows {named}")
    assert not seen, "\n".join(seen)


@pytest.mark.parametrize("caller", ["curator", "participant"])
@pytest.mark.parametrize("path", ["clicks", "rerank", "recommendations"])
def test_nobody_acts_for_a_person_whom_they_may_not_see(ask, made, caller, path):
    body = {"person": made.person, "item": made.item, "items": [made.item]}
    assert ask(caller, Call("POST", f"/api/v1/ontologies/{made.slug}/{path}/", body=body)).status == 403


def test_another_ontologys_things_cannot_be_reached_through_ones_own(ask, sandbox, made, ontology):
    """The caller is admin of `ontology`, and gives the numbers and names of things in the used one."""
    add_feedback(ontology, [{"person": "ann", "concept": "red"}])
    sandbox.keep()
    numbers = {"job": made.jobs["feedback"], "batch": made.ids["staged"], "run": real_values(made)["run"]}
    own, reached = {"slug": ontology.slug, "number": 1}, []
    for route in (route for route in routes() if "slug" in route.parameters):
        address, is_foreign = route.address(made, **own), bool(set(route.parameters) - set(own))
        nowhere = route.address(made, **dict.fromkeys(route.parameters, 999_999) | own)
        body = {"accept": True} if "proposal_id" in route.parameters else None
        for method in route.handlers or ("GET", "POST"):
            if is_foreign or method == "GET":
                answer, is_reached = ask("admin elsewhere", Call(method, address, numbers, body)), False
                if is_foreign and not (is_reached := sandbox.wrote) and answer.status != 404:
                    missing = ask("admin elsewhere", Call(method, nowhere, numbers, body))
                    is_reached = answer.status == 200 or answer.status != missing.status
                if is_reached or b"textarea&gt;" in answer.content or b"</textarea>\\" in answer.content:
                    reached.append((method, route.path, answer.status))
    assert not reached, reached
    ask("admin elsewhere", Call("POST", f"/o/{ontology.slug}/data/import/", form=numbers))
    assert not sandbox.wrote
    release = Call(
        "POST", f"/api/v1/ontologies/{ontology.slug}/impact/", body={"release": made.ids["release"]}
    )
    assert ask("admin elsewhere", release).status in (400, 404)


def test_one_persons_link_does_not_open_anothers_pages(ask, callers, made):
    link = f"/join/{invite(Person.objects.get(ident=laden('taster-09')))}/"
    me = callers["nobody"].get(link).url.split("/")[2]
    assert callers["nobody"].get(f"/my/{me}/").status_code == 200
    for route in (route for route in routes() if "me" in route.parameters):
        for method in route.handlers or ("GET", "POST"):
            assert is_refusal(ask("nobody", Call(method, route.address(made)))), route.path
            if {"bar", "job"} & set(route.parameters):
                assert ask("nobody", Call(method, route.address(made, me=me))).status in (400, 404)
