import json

import pytest

from core.errors import InputError
from propagation.engine import AS_PUBLISHED, Parameters


def test_text_from_a_query_changes_only_what_it_names():
    base = Parameters(k=4, c=2, max_p=3, sigma=0.1)
    query = {"k": " 2.5 ", "c": "Auto", "max_p": "inf", "sigma": "", "direction": "UP", "person": "x"}
    assert Parameters.from_mapping(query, base) == Parameters(k=2.5, sigma=0.1, direction="up")
    assert Parameters.from_mapping({"c": "", "max_p": ""}, base) == Parameters(k=4, sigma=0.1)


def test_parameters_survive_json():
    parameters = Parameters(max_p=float("inf"), **AS_PUBLISHED)
    assert (
        Parameters.from_mapping(json.loads(json.dumps(parameters.as_dict(), allow_nan=False))) == parameters
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("k", "nan"),
        ("k", "inf"),
        ("k", -1),
        ("k", [1]),
        ("k", True),
        ("k", 10**400),
        ("c", 0.5),
        ("max_p", "far"),
        ("sigma", 1.1),
        ("inference", 2),
        ("model", "magic"),
        ("direction", {}),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"^{name} must be"):
        Parameters.from_mapping({name: value})


def test_sliders_keep_the_evidence_key():
    key = Parameters().evidence_key
    assert Parameters(k=2, c=2, max_p=1, sigma=0, direction="up", combine="sum").evidence_key == key
    assert key not in (Parameters(model="decay").evidence_key, Parameters(ratings="positive").evidence_key)
