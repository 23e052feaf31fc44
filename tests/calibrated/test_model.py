"""The calibrated model on simulated people, against dense algebra and against its own other answers."""

import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from core.errors import InputError
from propagation.engine import Declarations, EventLog, Hierarchy, Parameters, Scope, Tags, gather, make_model
from propagation.engine.calibrated import CalibratedModel, Fit, fit, observe, solving
from propagation.engine.calibrated import model as model_module
from propagation.engine.calibrated import ratings as ratings_module
from propagation.engine.calibrated.covariance import Kinship
from tests.calibrated.simulating import Tastes, random_tree

SIZE, PEOPLE = 80, 300
CALIBRATED = Parameters(model="calibrated")
SCOPE = random_tree(SIZE, second_parents=0.15)
CONCEPTS, LEAVES = np.arange(SIZE), np.flatnonzero(SCOPE.is_leaf)
_tastes = Tastes(SCOPE)
LOGS = {"ratings": _tastes.ratings(PEOPLE, 30), "actions": _tastes.actions(PEOPLE, 24)}
_dislikes = [{"person": n % 9, "concept": 7 * n % SIZE, "action": "dislike"} for n in range(25)]
LOGS["mix"] = EventLog.concatenate([*LOGS.values(), EventLog.from_rows(_dislikes)])


@pytest.fixture(scope="module", params=LOGS)
def fitted(request):
    log = LOGS[request.param]
    evidence = gather(log, SCOPE, CALIBRATED)
    return log, evidence, make_model(SCOPE, CALIBRATED, fit(evidence))


def alone(rows, scope=SCOPE, **options):
    evidence = observe(EventLog.from_rows(rows, 1), scope, **options)
    return CalibratedModel(scope, CALIBRATED).profile(evidence, 0).interest


def test_kinship_on_a_tree_is_the_attenuation_of_the_paper():
    scope = random_tree(SIZE)
    table = Kinship(scope, 0.7).times(scope.node, scope.node, np.eye(SIZE))
    assert table == pytest.approx(np.exp(-0.7 * scope.distances(CONCEPTS, CONCEPTS)))


def test_ratings_are_the_gaussian_conditional():
    evidence = observe(LOGS["ratings"], SCOPE)
    model = CalibratedModel(SCOPE, CALIBRATED, fit(evidence))
    own, nodes, gaussian = evidence.ratings.of(3), SCOPE.node, model.ratings
    table = gaussian.covariance.table(CONCEPTS, CONCEPTS)
    among = table[np.ix_(own.node, own.node)] + gaussian.noise * np.eye(len(own.node))
    mean = gaussian.mean + table[:, own.node] @ np.linalg.solve(among, own.value - gaussian.mean[own.node])
    assert model.profile(evidence, 3).interest == pytest.approx(2 * mean[nodes] - 1)
    assert np.linalg.eigvalsh(table).min() > 0


def test_large_histories_are_solved_alike(monkeypatch):
    evidence = observe(LOGS["ratings"], SCOPE)
    model = CalibratedModel(SCOPE, CALIBRATED, fit(evidence))
    direct, spread = model.matrix(evidence, [0, 1], CONCEPTS), model.spread(evidence, 0, CONCEPTS)
    monkeypatch.setattr(ratings_module, "CELLS", 400)
    assert model.spread(evidence, 0, CONCEPTS) == pytest.approx(spread)
    for module in (solving, ratings_module):
        monkeypatch.setattr(module, "MOST_DIRECT", 8)
    assert model.matrix(evidence, [0, 1], CONCEPTS) == pytest.approx(direct, abs=1e-7)
    assert (model.spread(evidence, 0, CONCEPTS) >= spread - 1e-7).all()


def test_every_answer_agrees(fitted):
    _, evidence, model = fitted
    people = np.arange(12)
    table = model.matrix(evidence, people, CONCEPTS)
    assert table[5] == pytest.approx(model.profile(evidence, 5).interest)
    assert table.mean(0) == pytest.approx(model.profile(evidence, people).interest)
    assert table[:, [9, 3, 9]] == pytest.approx(model.matrix(evidence, people, [9, 3, 9]))
    assert model.top(evidence, people, 1)[1][:, 0] == pytest.approx(table.max(1))
    for concept in CONCEPTS[::3]:
        for who in ([2], people):
            why = model.explain(evidence, who, concept, limit=4)
            assert why.interest == pytest.approx(table[who, concept].mean())
            assert sum(part.amount for part in why.contributions) + why.rest == pytest.approx(why.interest)


def test_the_crowd_is_all_that_a_newcomer_has(fitted):
    _, _, model = fitted
    nobody = observe(EventLog.from_rows([], 1), SCOPE)
    (part,) = model.explain(nobody, 0, LEAVES[0]).contributions
    assert (part.kind, part.source, part.path) == ("crowd", -1, [])
    assert part.amount == pytest.approx(model.profile(nobody, 0).interest[LEAVES[0]])
    assert part.amount != 0


def test_a_sampled_cohort_still_adds_up(fitted, monkeypatch):
    _, evidence, model = fitted
    everyone = np.arange(PEOPLE)
    exact = model.profile(evidence, everyone).interest
    monkeypatch.setattr(model_module, "COHORT_CELLS", 1)
    monkeypatch.setattr(model_module, "FEWEST_SAMPLED", 150)
    sampled = model.profile(evidence, everyone).interest
    assert 0 < np.abs(sampled - exact).max() < 0.1
    assert model.explain(evidence, everyone, 40).interest == pytest.approx(sampled[40])


def test_a_fit_depends_on_its_people_alone_and_survives_storage(fitted):
    log, evidence, _ = fitted
    crowd = np.arange(100, PEOPLE)
    arrays = fit(evidence, crowd).to_arrays()
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **fit(observe(log.take(log.person >= 100), SCOPE)).to_arrays())
    file.seek(0)
    again = Fit.from_arrays(np.load(file)).to_arrays()
    assert again.keys() == arrays.keys()
    assert all(np.array_equal(again[name], arrays[name]) for name in arrays)


def test_a_fit_outlives_edits(fitted):
    log, evidence, model = fitted
    gone, merged, moved = LEAVES[:3]
    links = [(c, p) for c in CONCEPTS for p in SCOPE.parents(c) if c != moved]
    links += [(moved, 1), (SIZE, SCOPE.parents(LEAVES[-1])[0])]
    successor = np.where(np.arange(SIZE + 1) == merged, LEAVES[4], -1)
    removed = np.isin(np.arange(SIZE + 1), [gone, merged])
    scope = Scope(Hierarchy([f"c{n}" for n in range(SIZE + 1)], links, removed=removed, successor=successor))
    edited, people = CalibratedModel(scope, CALIBRATED, model.fit), np.arange(30)
    after = edited.matrix(observe(log, scope), people, np.arange(SIZE + 1))
    before = model.matrix(evidence, people, CONCEPTS)
    assert np.corrcoef(after[:, LEAVES[5:]].ravel(), before[:, LEAVES[5:]].ravel())[0, 1] > 0.97
    assert not after[:, [gone, merged]].any()
    assert np.ptp(after[:, SIZE]) > 0
    everything = np.arange(scope.layout.size)
    assert np.linalg.eigvalsh(edited.ratings.covariance.table(everything, everything)).min() > 0
    earlier = random_tree(40, second_parents=0.15)
    evidence = observe(log.take(log.concept < 40), earlier)
    assert np.isfinite(CalibratedModel(earlier, CALIBRATED, model.fit).profile(evidence, 0).interest).all()


def test_held_out_ratings_are_predicted_within_honest_intervals():
    log = LOGS["ratings"]
    hidden = (log.person < 100) & (np.arange(len(log)) % 2 == 0)
    evidence, held = observe(log.take(~hidden), SCOPE), log.take(hidden)
    model = CalibratedModel(SCOPE, CALIBRATED, fit(evidence, np.arange(100, PEOPLE)))
    mean, deviation = (
        t[held.person, held.concept] for t in model.predict_ratings(evidence, range(100), CONCEPTS)
    )
    error = mean - held.rating / 5
    average = np.bincount(log.concept, log.rating / 5) / np.maximum(np.bincount(log.concept), 1)
    assert np.mean(error**2) < 0.8 * np.mean((average[held.concept] - held.rating / 5) ** 2)
    assert 0.85 < np.mean(np.abs(error) <= 1.645 * deviation) < 0.95


def test_later_actions_are_predicted_better_than_by_popularity():
    log, tested = LOGS["actions"], np.arange(100)
    earlier, later = log.take(log.time < 7e6), log.take((log.time >= 7e6) & (log.person < 100))
    evidence = observe(earlier, SCOPE)
    model = CalibratedModel(SCOPE, CALIBRATED, fit(evidence, np.arange(100, PEOPLE)))
    acted = np.zeros((100, SIZE), bool)
    acted[later.person, later.concept] = True
    acted, chance = acted[:, LEAVES].ravel(), model.matrix(evidence, tested, LEAVES).ravel()
    popularity = np.tile(np.bincount(earlier.concept, minlength=SIZE)[LEAVES], 100)
    assert roc_auc_score(acted, chance) > roc_auc_score(acted, popularity) + 0.1
    assert chance.mean() == pytest.approx(acted.mean(), rel=0.4)


WINE = Scope(
    Hierarchy.from_parents({"red": "wine", "white": "wine", "stout": "beer", "wine": "x", "beer": "x"})
)
RED, WHITE, STOUT = range(3)


@pytest.mark.parametrize(
    ("event", "sign"),
    [({"rating": 5}, 1), ({"rating": 1}, -1), ({"action": "like"}, 1), ({"action": "dislike"}, -1)],
)
def test_with_nobody_else_interest_follows_the_hierarchy(event, sign):
    interest = sign * alone([{"concept": RED, **event}], WINE)
    assert 1 > interest[RED] > interest[WHITE] > interest[STOUT] > 0


def test_no_feedback_and_no_crowd_is_no_interest():
    assert not alone([]).any()
    assert fit(observe(LOGS["mix"], SCOPE), range(4)).to_arrays().keys() == {"people"}


def test_time_tags_and_declarations_count():
    rated = [{"concept": RED, "rating": 1, "time": 1}, {"concept": RED, "rating": 5, "time": 2}]
    assert alone(rated, WINE)[RED] > 0 > alone(rated, WINE, at=1)[RED]
    tagged = alone([{"item": 0, "rating": 5}], WINE, tags=Tags([0, 0], [RED, STOUT], [1, 0.3]))
    assert tagged[RED] > tagged[STOUT] > 0
    drawn = alone(rated, WINE, declarations=Declarations([0], [RED], [-1], [np.nan], [np.nan]))
    assert drawn[RED] < drawn[WHITE] < 0


def test_liking_counts_even_where_nobody_acts_twice():
    log = LOGS["actions"]
    log = log.take(np.unique(log.person * SIZE + log.concept, return_index=True)[1])
    model = CalibratedModel(SCOPE, CALIBRATED, fit(observe(replace(log, time=log.time * np.nan), SCOPE)))
    evidence = observe(EventLog.from_rows([{"concept": LEAVES[0], "action": "like"}], 2), SCOPE)
    liked, other = model.matrix(evidence, [0, 1], LEAVES[:1])
    assert liked > other


def test_actions_of_one_moment_are_one_occasion():
    rows = [{"concept": RED, "time": 1, "value": 1}] * 3
    rows += [{"concept": STOUT, "time": time, "value": 1} for time in (1, 2, 3)]
    rows += [{"person": 2, "concept": RED, "time": 3, "value": 0.25}]
    actions = observe(EventLog.from_rows(rows), WINE).actions
    table = {
        name: actions.sparse(getattr(actions, name), WINE.layout.size).toarray()[:, WINE.node[[RED, STOUT]]]
        for name in ("value", "occasions", "weight")
    }
    assert table["value"].tolist() == [[3, 3], [0, 0], [0.25, 0]]
    assert table["occasions"].tolist() == [[1, 3], [0, 0], [0.25, 0]]
    assert table["weight"][0, 0] < 1 < table["weight"][0, 1] < 3


def test_a_rising_concept_overtakes_a_fading_one_that_was_as_popular():
    random, (fading, rising), steady = np.random.default_rng(0), LEAVES[:2], LEAVES[2:8]
    rows = [
        {"person": person, "concept": concept, "time": time + random.random()}
        for person in range(150)
        for time in range(8)
        for concept in (*steady, fading if time < 4 else rising)
        if random.random() < 0.3
    ]
    model = CalibratedModel(SCOPE, CALIBRATED, fit(observe(EventLog.from_rows(rows), SCOPE)))
    interest = model.profile(observe(EventLog.from_rows([], 1), SCOPE), 0).interest
    assert interest[rising] > 2 * interest[fading]


@pytest.mark.parametrize("slope", [1, -1])
def test_a_concept_with_few_raters_leans_on_others_with_few(slope, monkeypatch):
    random, scope = np.random.default_rng(0), Scope(Hierarchy.from_parents({f"c{n}": "x" for n in range(40)}))
    fame = np.linspace(0.1, 1, 40)
    means = 3 + 2 * slope * (fame - 0.5)
    rows = [
        {"person": person, "concept": concept, "rating": np.clip(random.normal(means[concept]), 1, 5)}
        for person, concept in np.argwhere(random.random((10, 40)) < fame)
    ]

    def error():
        model = CalibratedModel(scope, CALIBRATED, fit(observe(EventLog.from_rows(rows), scope)))
        predicted = model.predict_ratings(observe(EventLog.from_rows([], 1), scope), [0], range(40))[0]
        return np.mean((1 + 4 * predicted - means) ** 2)

    with_fame = error()
    monkeypatch.setattr(ratings_module, "FAME_VARIANCE", 0)
    assert with_fame < 0.8 * error()


def test_a_container_has_the_interest_of_what_is_in_it():
    rows = [{"person": n, "concept": (RED, STOUT)[n % 2], "time": t} for n in range(12) for t in range(6)]
    evidence = observe(EventLog.from_rows(rows), WINE)
    wine, beer = (WINE.hierarchy.index[name] for name in ("wine", "beer"))
    model = CalibratedModel(WINE, CALIBRATED, fit(evidence))
    interest = model.profile(evidence, 0).interest
    assert interest[RED] > interest[wine] > 0.9 * interest[RED] > interest[beer]
    assert model.explain(evidence, 0, wine).contributions[0].source == RED


def test_a_question_narrows_the_spread_and_is_not_asked_again():
    model, rows = CalibratedModel(SCOPE, CALIBRATED, fit(observe(LOGS["ratings"], SCOPE))), []
    for _ in range(5):
        before = observe(EventLog.from_rows(rows, 1), SCOPE)
        concept = model.most_informative(before, 0, LEAVES)
        assert concept not in [row["concept"] for row in rows]
        rows.append({"concept": concept, "rating": 4})
        after = observe(EventLog.from_rows(rows, 1), SCOPE)
        assert model.spread(after, 0, [concept]) < 0.7 * model.spread(before, 0, [concept])
    with pytest.raises(InputError):
        model.most_informative(after, 0, [])


def test_the_question_that_tells_of_others_comes_first():
    scope = Scope(Hierarchy.from_parents({"a": "x", "b": "y", "c": "y", "d": "y", "y": "x", "e": "x"}))
    nobody = observe(EventLog.from_rows([], 1), scope)
    assert CalibratedModel(scope, CALIBRATED).most_informative(nobody, 0, range(6)) == 4


EVENTS = st.fixed_dictionaries(
    {"person": st.integers(0, 11), "concept": st.integers(0, 11), "time": st.sampled_from([None, 1, 2])},
    optional={
        "rating": st.integers(1, 5),
        "action": st.sampled_from(["like", "dislike", "view", "unknown"]),
        "value": st.sampled_from([0, 1, -3, 1e-8, 1e300]),
    },
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=60)
@given(st.lists(EVENTS, max_size=12), st.integers(1, 45), st.sampled_from([{}, {1: 10}, {2: -10, 11: 0}]))
def test_any_small_log_gives_finite_answers_that_add_up(rows, copies, surface):
    rows = [row | {"person": row["person"] + copy} for copy in range(copies) for row in rows]
    scope = Scope(random_tree(12, second_parents=0.4).hierarchy, surface)
    evidence = observe(EventLog.from_rows(rows), scope)
    model, last = CalibratedModel(scope, CALIBRATED, fit(evidence)), evidence.people // 2
    interest = model.profile(evidence, last).interest
    assert np.abs(interest).max() < 1.5
    assert not interest[~scope.relevant].any()
    assert (model.spread(evidence, last, range(12)) >= 0).all()
    assert [model.explain(evidence, last, c).interest for c in range(12)] == pytest.approx(interest, abs=1e-7)
    assert model.most_informative(evidence, last, range(12)) in range(12)
