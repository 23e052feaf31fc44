"""Schemathesis makes calls from our OpenAPI document, both within and against its rules."""

import os

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis.core import NOT_SET

from tests.every_feature import InProcess
from tests.routes.addresses import real_values, routes
from tests.routes.calls import document, operation_of
from tests.routes.junk import Call

DRILL_EXAMPLES = int(os.environ.get("OBUM_API_EXAMPLES", 20))  # for each operation, of each kind
REAL_SHARE = 0.8  # of the names of concepts, people and so on, so that calls get past looking them up


def made_real(value, real, dice):
    if isinstance(value, list):
        return [made_real(item, real, dice) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: real[name] if name in real and dice.random() < REAL_SHARE else made_real(item, real, dice)
        for name, item in value.items()
    }


def call_of(case, address, real, dice):
    query = made_real(case.query, real, dice) if isinstance(case.query, dict) else {}
    call, body = Call(case.method.upper(), address, query), made_real(case.body, real, dice)
    if body is NOT_SET:
        return call
    if case.media_type == "application/json" or not isinstance(body, dict):
        return call._replace(body=body)
    if case.media_type != "multipart/form-data":
        return call._replace(form=body)
    content = str(body.pop("file", "")).encode(errors="surrogatepass")
    return call._replace(
        form={name: v for name, v in body.items() if name.isidentifier()}, files=[("a", content)]
    )


def generated_calls(operation, address, real, examples):
    calls = []
    for mode in schemathesis.GenerationMode:
        fixed = {parameter.name: "1" for parameter in operation.path_parameters}
        cases = operation.as_strategy(generation_mode=mode, path_parameters=fixed)

        @settings(max_examples=examples, phases=[Phase.generate])
        @given(cases, st.randoms(use_true_random=True))
        def collect(case, dice):
            calls.append(call_of(case, address, real, dice))

        try:
            collect()
        except Unsatisfiable, schemathesis.core.control.SkipTest:  # it has no rule to go against
            assert calls
    return calls


@pytest.mark.parametrize(
    ("every", "examples"), [(8, 3), pytest.param(1, DRILL_EXAMPLES, marks=pytest.mark.drill)]
)
def test_no_generated_call_crashes(sandbox, made, offline, every, examples):
    schema, client = schemathesis.openapi.from_dict(document()), InProcess().admin().client
    real = real_values(made) | {"base_revision": 5}
    operations = [(r, method) for r in routes() for method in r.handlers or () if operation_of(r, method)]
    assert len(operations) == sum(map(len, document()["paths"].values()))
    for route, method in operations[::every]:
        operation = schema[route.path.replace("{pk}", "{id}")][method]
        for call in {
            repr(c): c for c in generated_calls(operation, route.address(made), real, examples)
        }.values():
            sandbox.send(client, *call.encoded(), then=())
    print(f"{len(operations[::every])} operations, answered by hundreds of status: {dict(sandbox.statuses)}")
    assert not sandbox.faults, "\n".join(f"{fault}: {cause}" for fault, cause in sandbox.faults.items())
    assert sandbox.statuses[2] > sandbox.statuses.total() / 5
