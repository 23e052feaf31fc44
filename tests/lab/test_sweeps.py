import itertools
from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from propagation.engine import AS_PUBLISHED, Parameters
from studies.evaluation.contenders import OwnFeedback
from studies.evaluation.design import Design
from studies.evaluation.experiment import Experiment
from studies.evaluation.running import headline_of
from studies.evaluation.summary import summarise
from studies.evaluation.sweeps import AXES, Landscape, halves, make_grid, sweep, tune

SMALL = {"k": [0.5, 3], "c": [1, 3], "max_p": [1.5, None], "sigma": [0, 0.3, 1]}


@pytest.mark.parametrize("protocol", ["mixed", "temporal"])
@pytest.mark.parametrize("base", [Parameters(), Parameters(**AS_PUBLISHED)])
def test_every_point_is_what_an_evaluation_of_it_gives(shop, protocol, base):
    rows = shop.purchases() if protocol == "temporal" else shop.ratings()
    experiment = Experiment.plan(shop.history(rows), Design(protocol, splits=2, others=0))
    values = sweep(Landscape(experiment), base, SMALL)
    points = (
        base.replace(**dict(zip(AXES, point, strict=True))) for point in itertools.product(*SMALL.values())
    )
    assert values.ravel() == pytest.approx(
        [headline_of(experiment, OwnFeedback(point)).mean for point in points]
    )


def test_the_people_who_are_reported_have_no_say_in_the_settings(shop):
    data, design = shop.history(shop.ratings()), Design("leaf", splits=2)
    search, outcome = tune(data, design, Parameters(), SMALL)
    choosing, testing = halves(Experiment.plan(data, design))
    assert outcome.experiment.people.tolist() == testing.tolist() == sorted(set(range(40)) - set(choosing))
    noise = np.random.default_rng(0).permutation(data.log.rating)
    changed = data.with_log(replace(data.log, rating=np.where(data.rows_of(testing), noise, data.log.rating)))
    assert tune(changed, design, Parameters(), SMALL)[0] == search


def test_tuning_escapes_poor_settings_and_leaves_alone_what_cannot_matter(shop):
    poor = Parameters(direction="vertical", k=20, sigma=0.4)
    search, outcome = tune(shop.history(shop.ratings()), Design("leaf", splits=2), poor, {"max_p": [None]})
    tuned, before, *_ = summarise(outcome)["contenders"]
    assert before["measures"]["spearman"]["mean"] == 0
    assert tuned["differences"]["chosen"]["spearman"]["low"] > 0.2
    assert (search["best"]["direction"], search["best"]["sigma"], search["sigma_matters"]) == (
        "all",
        0.4,
        False,
    )


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        ({"k": ["fast"]}, "k must be a number"),
        ({"k": [""]}, "empty"),
        ({"depth": [1]}, "no axis “depth”"),
        ({"k": range(900)}, "at most 20,000"),
    ],
)
def test_a_bad_grid_is_refused(shop, axes, message):
    with pytest.raises(InputError, match=message):
        make_grid(shop.history([]).scope, Parameters(), axes)
