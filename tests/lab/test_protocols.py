from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from propagation.engine import Parameters, Tags
from studies.evaluation.contenders import line_up
from studies.evaluation.design import PROTOCOLS, Design
from studies.evaluation.experiment import Experiment
from studies.evaluation.protocols import fitting_protocol, make_protocol, obstacles
from studies.evaluation.running import score
from studies.evaluation.summary import per_person, summarise
from studies.evaluation.temporal import cut_between


def evaluate(data, protocol, **options):
    result = summarise(
        score(Experiment.plan(data, Design(protocol, **{"splits": 2} | options)), line_up(Parameters()))
    )
    return result | {
        each["key"]: each["measures"][result["headline"]]["mean"] for each in result["contenders"]
    }


@pytest.mark.parametrize(
    ("name", "shown", "hidden"),
    [
        ("upward", (20, 0), (0, 4)),
        ("downward", (0, 4), (20, 0)),
        ("leaf", (10, 0), (10, 0)),
        ("mixed", (10, 2), (10, 2)),
    ],
)
def test_what_is_shown_and_what_is_hidden(shop, name, shown, hidden):
    protocol, person = make_protocol(shop.history(shop.ratings()), Design(name)), np.array([3])
    split = protocol.split(0, person)
    seen, held = split.shown.log.concept, protocol.concepts[~np.isnan(split.truth(person, np.nan)[0])]
    for concepts, expected in ((seen, shown), (held, hidden)):
        assert ((concepts >= shop.first_leaf).sum(), (concepts < shop.first_leaf).sum()) == expected
    assert not set(seen) & set(held)


def predictions(data, design):
    """Of every contender, for the first fold in the first split; and that fold."""
    experiment = Experiment.plan(data, design)
    people, crowd = next(experiment.crowds())
    (block,) = experiment.blocks(experiment.splits[0], people)
    return block, {c.key: block.scores(c.method.learn(crowd, design)) for c in line_up(Parameters())}


@pytest.mark.parametrize("name", [name for name in PROTOCOLS if name != "temporal"])
def test_changing_held_out_ratings_changes_no_prediction(shop, name):
    data, design = shop.history(shop.ratings()), Design(name)
    block, before = predictions(data, design)
    log, shown = data.log, block.split.shown.log
    is_shown = np.isin(log.person * 100 + log.concept, shown.person * 100 + shown.concept)

    def with_ratings_reversed(rows):
        return predictions(
            data.with_log(replace(log, rating=np.where(rows, 6 - log.rating, log.rating))), design
        )

    changed, after = with_ratings_reversed(data.rows_of(block.people) & ~is_shown)
    assert not np.array_equal(changed.answers[""].truth, block.answers[""].truth, equal_nan=True)
    np.testing.assert_equal(after, before)
    # What may be used is used.
    assert not np.allclose(with_ratings_reversed(is_shown)[1]["chosen"], before["chosen"])
    assert not np.allclose(
        with_ratings_reversed(~data.rows_of(block.people))[1]["popularity"], before["popularity"]
    )


def test_changing_later_or_unshown_events_changes_no_prediction(shop):
    data, design = shop.history(shop.purchases()), Design("temporal", history=4)
    block, before = predictions(data, design)
    log, cut = data.log, block.protocol.cut
    elsewhere = np.where(log.person % 2, shop.first_leaf, 1)  # some are left with nothing to predict
    unseen = (log.time >= cut) | (data.rows_of(block.people) & (log.time < cut - 2 * 86400))
    changed, after = predictions(
        data.with_log(replace(log, concept=np.where(unseen, elsewhere, log.concept))), design
    )
    remaining = np.isin(block.people, changed.people)
    assert 0 < remaining.sum() < len(remaining)
    for key, scores in before.items():
        np.testing.assert_allclose(after[key], scores[remaining], atol=1e-12)


def test_an_earlier_rating_of_a_held_out_concept_is_not_shown(shop):
    rows = [row | {"time": time} for time in (1.0, 2.0) for row in shop.ratings(3, seed=int(time))]
    rows += [{"person": 0, "concept": concept, "action": "like"} for concept in range(1, 25)]
    split = make_protocol(shop.history(rows), Design("leaf")).split(0, np.arange(3))
    assert split.shown.log.time.tolist() == [2.0] * 30


@given(
    st.lists(st.integers(0, 6), min_size=2).filter(lambda times: len(set(times)) > 1), st.floats(0.05, 0.95)
)
def test_the_cut_never_splits_a_time_and_is_the_closest_that_does_not(times, share):
    times = np.array(times, float)
    before, cut = cut_between(times, share)
    assert before == times[times < cut].max() and cut in times
    misses = [abs((times < other).mean() - share) for other in np.unique(times)[1:]]
    assert abs((times < cut).mean() - share) == pytest.approx(min(misses))


def test_history_keeps_the_latest_by_time_then_by_row(shop):
    rows = [{"concept": c, "time": t} for c, t in ((5, 2), (6, 2), (7, 2), (8, 1), (7, 9), (9, 9))]
    experiment = Experiment.plan(shop.history(rows), Design("temporal", history=2))
    (block,) = experiment.blocks(experiment.splits[0], experiment.people)
    assert block.split.shown.log.concept.tolist() == [6, 7]
    np.testing.assert_equal(block.answers[""].truth[0, :5], [0, 0, 1, 0, 1])
    np.testing.assert_equal(block.answers["new_"].truth[0, :5], [0, np.nan, np.nan, 0, 1])


def test_a_person_with_nothing_shown_counts_as_zero(shop):
    data = shop.history(
        [*shop.purchases(), {"person": 30, "concept": 7, "action": "buy", "time": 11 * 86400.0}]
    )
    outcome = score(Experiment.plan(data, Design("temporal")), line_up(Parameters()))
    arrays, result = per_person(outcome), summarise(outcome)
    assert not arrays["totals"][0, :, -1].any() and arrays["counts"][:, -1].all()
    assert (result["facts"]["scored"], result["facts"]["nothing_shown"]) == (31, 1)


def test_unsupported_protocols_say_why(shop):
    leaves = shop.history([row for row in shop.ratings(2) if row["concept"] >= shop.first_leaf])
    found = obstacles(leaves)
    assert fitting_protocol(found) == "leaf"
    assert found["upward"] == found["mixed"] == "Only leaves have been rated."
    assert "no times" in found["temporal"]
    log = obstacles(shop.history(shop.purchases()))
    assert (fitting_protocol(log), log["leaf"]) == ("temporal", "There are no ratings.")
    with pytest.raises(InputError, match=r"No protocol fits this data. There is no feedback yet"):
        fitting_protocol(obstacles(shop.history([])))
    with pytest.raises(InputError, match="Nobody could be scored"):
        evaluate(shop.history([row | {"rating": 3} for row in shop.ratings(6)]), "leaf")


def test_flat_people_are_dropped_only_on_request_and_counted(shop):
    nearly = [{"person": 12, "concept": c, "rating": 3 if c > 8 else 1 + c % 2} for c in range(5, 19)]
    wholly = [{"person": 13, "concept": c, "rating": 3} for c in range(5, 19)]
    data = shop.history(shop.ratings(12) + nearly + wholly)
    kept, dropped = evaluate(data, "leaf")["facts"], evaluate(data, "leaf", drop_flat=True)["facts"]
    assert (kept["scored"], kept["left_out"], kept["flat"]) == (13, 1, 0)
    assert (dropped["scored"], dropped["left_out"], dropped["flat"]) == (12, 0, 2)


def test_rated_items_count_as_leaves(shop):
    on_leaves = [row for row in shop.ratings() if row["concept"] >= shop.first_leaf]
    on_items = [
        {"person": row["person"], "item": row["concept"], "rating": row["rating"]} for row in on_leaves
    ]
    tags = Tags(np.arange(25), np.arange(25), np.ones(25))
    direct, through = (
        evaluate(shop.history(on_leaves), "leaf"),
        evaluate(shop.history(on_items, tags), "leaf"),
    )
    assert direct["chosen"] > 0.3
    assert (through["chosen"], through["popularity"]) == pytest.approx(
        (direct["chosen"], direct["popularity"])
    )


def test_the_crowd_is_limited_and_never_holds_the_tested(shop):
    data = shop.history(shop.ratings())
    experiment = Experiment.plan(data, Design("leaf", others=7))
    for people, crowd in experiment.crowds():
        assert len(set(crowd.log.person) - set(people)) == len(set(crowd.log.person)) == 7
    assert sorted(np.concatenate(experiment.folds)) == list(range(40))
    assert evaluate(data, "leaf", others=0)["popularity"] == 0


def test_the_seed_decides_the_numbers(shop):
    data = shop.history(shop.ratings(15))
    result = evaluate(data, "mixed")
    assert result == evaluate(shop.history(shop.ratings(15)), "mixed")
    assert result["chosen"] != evaluate(data, "mixed", seed=1)["chosen"]
    curve = result["contenders"][0]["curve"]
    assert result["curve_amounts"] == [1, 2, 5, 10, None]
    assert curve[0] < curve[2] < curve[-1] == result["chosen"]


def test_a_sample_is_drawn_and_stated_and_an_outsized_one_refused(shop, monkeypatch):
    data = shop.history(shop.ratings())
    facts = evaluate(data, "leaf", sample=6)["facts"]
    assert (facts["scored"], facts["drawn_from"], facts["folds"], facts["others"]) == (6, 40, 1, 32)
    monkeypatch.setattr("studies.evaluation.experiment.MOST_LISTS", 6)
    monkeypatch.setattr("studies.evaluation.experiment.SMALLEST_SAMPLE", 1)
    assert evaluate(data, "leaf")["facts"]["drawn"] == 3
    with pytest.raises(InputError, match="at most 30 people"):
        evaluate(data, "leaf", sample=31)
