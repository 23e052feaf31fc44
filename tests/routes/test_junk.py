"""Whatever is sent, no view or job crashes, and no NaN or infinity is stored."""

import os
import random
import socket

import pytest

from core import limits
from propagation.models import Event
from tests.every_feature import InProcess
from tests.routes.addresses import API, routes
from tests.routes.calls import body_fields, forms_in, operation_of, well_formed_calls
from tests.routes.junk import Call, Raw, names_asked, spoiled
from tests.routes.sandbox import not_finite

DRILL_SHARE = float(os.environ.get("OBUM_JUNK_SHARE", 0.2))  # 1 sends every call

pytestmark = pytest.mark.usefixtures("offline")


@pytest.fixture
def client(made):
    """The admin, who has also opened the participant's link. No trial stands in the way of a new one."""
    admin = InProcess().admin()
    admin.expect("GET", made.links["join"])
    admin.expect("POST", f"{API.format(slug=made.slug)}trials/{made.ids['trial']}/end/")
    return admin.client


def spoiled_calls(sandbox, client, made):
    """Every call with every kind of junk in every field that its view reads or its page offers."""
    waiting, seen = list(well_formed_calls(made)), set()
    for route, call in waiting:
        with names_asked() as asked:
            answer = sandbox.send(client, *call.encoded())
        if answer.status == 405 or (call.form == {} and answer.status == 200):  # it takes no form
            continue
        if call.method == "GET" and "html" in answer.headers.get("Content-Type", ""):
            for form in forms_in(answer.content, call.path):
                if (shape := ("".join(filter(str.isalpha, form.path)), *form.form)) not in seen:
                    seen.add(shape)
                    waiting.append((route, form))
        is_first, operation = (route, call.method) not in seen, operation_of(route, call.method)
        seen.add((route, call.method))
        asked -= {"format", "csrfmiddlewaretoken"}
        yield from spoiled(call, asked, body_fields(operation) if is_first else ())
    for route in routes():
        for name in route.parameters:
            for method in route.handlers or ("GET", "POST"):
                yield Call(method, route.address(made, **{name: "9" * 30}))


@pytest.mark.parametrize("share", [0.01, pytest.param(DRILL_SHARE, marks=pytest.mark.drill)])
def test_junk_in_any_field_crashes_nothing(sandbox, client, made, share):
    calls, api = list(spoiled_calls(sandbox, client, made)), API.format(slug=made.slug)
    then = [f"{api}heatmap/", f"{api}profile/?person={made.person}"]
    for call in random.Random(0).sample(calls, int(share * len(calls))):
        sandbox.send(client, *call.encoded(), then=then)
    print(f"{len(calls):,} calls to choose from, answered by hundreds of status: {dict(sandbox.statuses)}")
    assert not sandbox.faults, "\n".join(f"{fault}: {cause}" for fault, cause in sandbox.faults.items())
    assert sandbox.statuses[2] > sandbox.statuses.total() / 10


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("runs/", {"weights": {"a\0b": 1}}, "weights: Null characters"),
        ("runs/", {"kind": "sweep", "axes": {"k": ["\ud800"]}}, "axes: Null characters and lone surrogates"),
        ("runs/", {"parameters": {"max_p": 2**64}}, "parameters: A whole number"),
        ("runs/", {"parameters": {"max_p": Raw("1e999")}}, "parameters: A number must be finite"),
        ("runs/", {"splits": 10**6}, "splits"),
        ("contexts/", {"name": "New", "parameters": {"k": "nan"}}, "k "),
        ("contexts/", {"name": "New", "parameters": {"sigma": 1e308}}, "sigma"),
        ("contexts/", {"name": "New", "weights": {"buy": 1e308}}, "buy"),
        ("feedback/", [{"person": "ann"}] * (limits.BATCH_ROWS + 1), f"{limits.BATCH_ROWS:,}"),
        ("items/", [{"item": "new"}] * (limits.BATCH_ROWS + 1), f"{limits.BATCH_ROWS:,}"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(sandbox, client, made, path, body, cause):
    answer = sandbox.send(client, *Call("POST", API.format(slug=made.slug) + path, body=body).encoded())
    assert (answer.status, sandbox.wrote) == (400, False)
    assert cause in answer.json()["detail"]


def test_pages_refuse_what_no_database_can_look_up(sandbox, client, made):
    erase = f"/o/{made.slug}/lab/questionnaires/{made.ids['questionnaire']}/erase/"
    refused = {
        b"cannot hold a NUL": Call("POST", erase, form={"person": "a\0b"}),
        b"more than 4,000 digits": Call("GET", f"/o/{made.slug}/data/", {"job": "9" * 5000}),
    }
    for cause, call in refused.items():
        answer = sandbox.send(client, *call.encoded())
        assert (answer.status, cause in answer.content) == (400, True)


def test_the_scan_finds_infinity(made):
    assert not_finite() == []
    Event.objects.update(rating=float("-inf"))
    assert not_finite() == ["Event.rating"]


def test_the_network_is_cut_off():
    with socket.socket() as server, socket.socket() as visitor:
        server.bind(("127.0.0.1", 0))
        server.listen()
        with pytest.raises(OSError, match="cut off"):
            visitor.connect(server.getsockname())
