import json

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from propagation.engine import DEFAULT_WEIGHTS, EventLog, Hierarchy, Parameters, Scope, Tags
from studies.evaluation import wording
from studies.evaluation.contenders import line_up
from studies.evaluation.data import History
from studies.evaluation.design import Design
from studies.evaluation.experiment import Experiment
from studies.evaluation.protocols import obstacles
from studies.evaluation.running import score
from studies.evaluation.summary import summarise
from studies.evaluation.sweeps import tune

SIZE = 12


def tangled(random, people, events):
    """Several parents, a cycle now and then, a deprecated concept, untagged items and every kind of row."""
    links = [(child, random.integers(min(child, 5))) for child in range(2, SIZE)]
    links += [tuple(random.choice(SIZE, 2, replace=False)) for _ in range(2)]
    hierarchy = Hierarchy(
        list("abcdefghijkl"), np.array(links), deprecated=np.arange(SIZE) == random.integers(SIZE)
    )
    rows = [
        {
            "person": random.integers(people),
            **({"concept": random.integers(SIZE)} if random.random() < 0.8 else {"item": random.integers(5)}),
            "rating": random.choice([1, 2, 4, 5, None]),
            "action": random.choice(["", "like", "dislike", "unweighted"]),
            "time": random.choice([0, 1e5, 2e5, 3e5, 9e9, None]),
        }
        for _ in range(events)
    ]
    tags = Tags(np.array([0, 0, 1, 3]), random.integers(SIZE, size=4), np.array([1, 0.5, 0, 1]))
    scope = Scope(hierarchy, {int(random.integers(3)): 1} if random.random() < 0.3 else None)
    return History(scope, EventLog.from_rows(rows), tags, DEFAULT_WEIGHTS, 3e5)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.integers(1, 9), st.sampled_from([3, 20, 120]), st.booleans(), st.booleans())
def test_any_data_gives_finite_figures_or_a_reason(seed, people, events, tuning, drop_flat):
    data = tangled(np.random.default_rng(seed), people, events)
    for protocol in (name for name, obstacle in obstacles(data).items() if not obstacle):
        design = Design(protocol, splits=2, drop_flat=drop_flat)
        try:
            if tuning:
                _, outcome = tune(data, design, Parameters(), {"k": [1], "c": [2], "sigma": [0.5]})
            else:
                outcome = score(Experiment.plan(data, design), line_up(Parameters()))
        except InputError as error:
            assert str(error).startswith(
                ("Nobody could be scored", "Tuning needs", f"The {protocol} protocol")
            )
            continue
        result = json.loads(json.dumps(summarise(outcome), allow_nan=False))
        figures = [
            each for contender in result["contenders"] for each in contender["measures"].values() if each
        ]
        assert all(-1 <= each["low"] <= each["high"] <= 1 for each in figures)
        assert "nan" not in " ".join([wording.verdict(result), *wording.method_notes(result)])
