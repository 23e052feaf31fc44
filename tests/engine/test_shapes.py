"""Hierarchies that break recursion, all-pairs tables or floating point."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from propagation.engine import EventLog, Hierarchy, Parameters, Scope, gather, make_model, propagate

GENERATOR = np.random.default_rng(0)
SHAPES = {
    "chain": [(n, n - 1) for n in range(1, 2000)],
    "ladder": [(n, n - step) for n in range(1, 2000) for step in (1, 2) if n >= step],
    "star": [(n, 0) for n in range(1, 40_001)],
    "tangle": [(n, GENERATOR.integers(n)) for n in range(1, 5000) for _ in range(1 + n % 2)],
}
EXTREMES = [
    {},
    {"c": 100},
    {"k": 0, "max_p": 1.5},
    {"k": 1000, "c": 1},
    {"k": 1000, "c": 100, "max_p": 0.5, "combine": "reach"},
    {"model": "decay"},
]


def population(links, surface=None):
    size = np.max(links) + 1
    scope = Scope(Hierarchy([str(n) for n in range(size)], links), surface)
    concepts = np.random.default_rng(1).integers(size, size=80)
    return scope, EventLog.from_rows({"person": n % 2, "concept": concepts[n]} for n in range(80))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("specificity", [0, -10])
@pytest.mark.parametrize("shape", SHAPES)
def test_sweeps_agree_with_distances(shape, specificity):
    scope, log = population(SHAPES[shape], {0: specificity})
    concepts = np.append(np.linspace(0, len(scope.level) - 1, 20).astype(int), log.concept[:5])
    for settings in EXTREMES:
        parameters = Parameters(**settings)
        model, evidence = make_model(scope, parameters), gather(log, scope, parameters)
        interest = model.profile(evidence, [0, 1]).interest
        assert np.isfinite(interest).all()
        assert interest.any()
        assert_allclose(model.matrix(evidence, [0, 1], concepts).mean(0), interest[concepts], atol=1e-12)
    assert model.explain(evidence, 0, 0, limit=1).contributions[0].path[-1] == 0
    assert np.isfinite(scope.leaf_count).all()


def test_one_long_cycle_is_one_node():
    interest = propagate({str(n): [str((n + 1) % 5000), "top"] for n in range(5000)}, {"7": 1, "8": 1})
    assert interest["0"] == interest["4999"] == pytest.approx(np.tanh(1) / 2)


def test_an_empty_ontology_has_empty_profiles():
    assert propagate({}, {}) == {}
    assert propagate({"alone": []}, {"alone": 1}, max_p=1) == {"alone": 0}


def test_threads_can_share_a_model():
    scope, log = population(SHAPES["tangle"])
    model, evidence = make_model(scope, Parameters()), gather(log, scope, Parameters())
    with ThreadPoolExecutor(4) as pool:
        profiles = list(pool.map(lambda n: model.profile(evidence, n % 2).interest, range(40)))
    for n, interest in enumerate(profiles):
        assert_array_equal(interest, model.profile(evidence, n % 2).interest)
