import json
from pathlib import Path

import pytest

from propagation.engine import propagate

CASES = json.loads(Path(__file__).with_name("anisotropic.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_worked_case(case):
    interest = propagate(case["parents"], case["feedback"], **case["parameters"])
    assert interest == pytest.approx(case["interest"], abs=1e-11)
