"""Well-formed calls on the used ontology, for junk to be put into."""

from functools import cache

import lxml.html
from drf_spectacular.generators import SchemaGenerator

from tests.every_feature.steps import PEOPLE
from tests.library.samples import squid
from tests.routes.addresses import real_values, routes
from tests.routes.junk import Call
from tests.routes.markup import laden

PARAMETERS = {"model": "anisotropic", "k": 1, "c": 2, "max_p": 3, "sigma": 0.5, "direction": "all"}
PAGE_QUERIES = {"/usage/": ["concept"], "/lab/compare/": ["run"], "/person/": ["person"]}


@cache
def document():
    return SchemaGenerator().get_schema(public=True)


def operation_of(route, method):
    return document()["paths"].get(route.path.replace("{pk}", "{id}"), {}).get(method.lower(), {})


def body_fields(operation):
    """The names that the OpenAPI document allows in a JSON body, or in each of its rows."""
    schema = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    name = schema.get("items", schema).get("$ref", "").rpartition("/")[2]
    return list(document()["components"]["schemas"].get(name, {}).get("properties", ()))


def query_of(route, method, made):
    """Real values for what a call cannot do without."""
    real, operation = real_values(made), operation_of(route, method)
    if not operation:
        needed = next((names for end, names in PAGE_QUERIES.items() if route.path.endswith(end)), ())
        return {name: real[name] for name in needed}
    asked = [each for each in operation.get("parameters", ()) if each["in"] == "query"]
    names = [each["name"] for each in asked if each.get("required") or each["name"] == "person"]
    return {name: real.get(name, made.cohort) for name in names}


def well_formed_calls(made):
    """Pairs of route and call: at least one for each method of each route outside Django's admin."""
    bodies = _bodies(made)
    for route in routes():
        if route.path.startswith(("/admin/", "/api/v1/schema/")):
            continue
        for method in route.handlers or ("GET", "POST"):
            call = Call(method, route.address(made), query_of(route, method, made))
            place = route.path.rpartition("{slug}/")[2].rpartition("{me}/")[2]
            given = bodies.pop(f"{method} {place}", None) if route.handlers else None
            if method in ("GET", "DELETE"):
                yield route, call
            elif not route.handlers:
                yield route, call._replace(form={})
            for body in given or ([{}] if route.handlers and method not in ("GET", "DELETE") else []):
                upload = {"form": {"slug": "tea"}, "files": [body]}
                yield route, call._replace(**upload if isinstance(body, tuple) else {"body": body})
    assert not bodies, f"These calls are gone: {list(bodies)}"


def forms_in(html, address):
    """The forms that a page posts, as they stand, with empty boxes filled."""
    for form in lxml.html.document_fromstring(html or b"<p>").forms:
        action = form.get("hx-post") or (form.method == "POST" and (form.action or address))
        if action:
            yield Call("POST", action, form={name: value or "x" for name, value in form.form_values()})


def _bodies(made):
    """Bodies that are accepted. A tuple is a file to upload."""
    who, concept, item, leaf = made.person, made.concept, made.item, laden("stout")
    definition = {"surface": {concept: 1}, "parameters": PARAMETERS, "weights": {"buy": 2}}
    move, tea = {"op": "move", "concept": leaf, "to": concept}, ("tea.csv", b"id,parent\ntea,\nsencha,tea\n")
    operations = [
        move,
        {"op": "add", "concept": "gin", "label": "Gin", "parent": concept, "language": "en", "kind": "class"},
        {"op": "add_list", "text": "Gin\n  Sloe gin", "parent": concept},
        {"op": "annotate", "concept": leaf, "label": "A", "synonyms": ["B"], "definition": "C"},
        {"op": "merge", "concept": leaf, "into": concept},
        {"op": "revert", "revision": 3},
    ]
    table = "more.csv", b"person,concept\nann,perry\n"
    group = {"name": "A", "context": made.context, "parameters": PARAMETERS, "method": "ranked"}
    run = {"protocol": "leaf", "splits": 1, "sample": 5}
    axes = {"k": [1], "c": [1], "max_p": [2], "sigma": [0.5]}
    secret = {"secret": made.secret, "consent_digest": "0", "question": 0, "value": 3}
    return {
        "POST /api/v1/ontologies/": [tea],
        "POST changes/": [{"base_revision": 5, "operations": [each]} for each in operations],
        "POST tree/": [{"branches": [{"parent": concept, "pages": [0], "including": [leaf]}]}],
        "POST impact/": [{"operations": [move]}, {"release": made.ids["release"], "choices": {"1": "local"}}],
        "POST releases/": [tea],
        "POST releases/{release}/": [{"otherwise": "local", "choices": {}}],
        "POST contexts/": [{"name": "New", **definition}],
        "PATCH contexts/{context_id}/": [definition],
        "POST contexts/preview/": [{**definition, "concepts": [concept]}],
        "POST feedback/": [
            [{"person": who, "concept": concept, "action": "buy"}],
            [{"person": who, "concept": concept, "rating": 3, "low": 1, "high": 5}],
            [{"person": who, "item": item, "quality": 3}],
        ],
        "POST items/": [[{"item": "new", "concept": concept}]],
        "POST imports/": [table],
        "POST imports/preview/": [table],
        "POST cohorts/": [
            {"name": "New", "people": [laden(PEOPLE[1])]},
            {
                "name": "New",
                "selection": {"ordering": "0", "at": "2025-01-01", "offset": 0, "first": 1, "last": 2},
            },
        ],
        "POST classifier/corrections/": [{"item": item, "concept": leaf}],
        "POST classifier/proposals/": [{"item": item, "concept": leaf, "person": who}],
        "POST classifier/proposals/{proposal_id}/": [{"accept": True}],
        "POST library/documents/": [("note.txt", b"On casks")],
        "POST library/logs/": [("access.log", squid("ann", "https://drinks.example/merlot/1").encode())],
        "POST library/fetch/": [{"url": "https://drinks.example/merlot/1"}],
        "PUT library/hosts/": [{"hosts": ["drinks.example"]}],
        "POST recommendations/": [{"person": who}],
        "POST rerank/": [{"person": who, "items": [item]}],
        "POST clicks/": [{"person": who, "item": laden("stout-2")}],
        "POST invitations/": [{"person": "guest", "new": True}],
        "POST coldstart/sources/": [("ties.csv", b"person,other\nann,bob\n")],
        "PUT coldstart/sources/{source_id}/": [{"properties": [{"property": laden("mentors"), "weight": 1}]}],
        "POST coldstart/bootstrap/": [{"person": who}],
        "POST runs/": [
            {**run, "parameters": PARAMETERS, "weights": {"buy": 2}},
            {**run, "kind": "sweep", "axes": axes},
        ],
        "POST questionnaires/": [{"title": "New", "consent": "I agree.", "concepts": [leaf, concept]}],
        "POST trials/": [{"name": "New", "groups": [group, {"name": "B"}]}],
        "POST exports/": [
            {"kind": "profiles", "format": "xlsx", "context": made.context},
            {"kind": "distances", "format": "csv", "branch": concept},
        ],
        "POST privacy/erasures/": [{"person": laden(PEOPLE[-1])}],
        "POST data/items/{item_id}/": [{"verdict": "interesting", "quality": 3, "topic": leaf}],
        "POST data/bars/": [{"topic": leaf, "level": 0.5, "start": "2024-01-01", "end": "2024-02-01"}],
        "POST data/papers/": [{"topic": leaf, "url": "https://drinks.example/merlot/1"}],
        "PUT data/mail/": [{"address": "ann@example.org"}],
        **{f"POST /q/{{token}}/{step}/": [secret] for step in ("state", "answer")},
    }
