import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import ndcg_score, precision_score, recall_score

from studies.evaluation.measures import SHORT_LIST, Answers
from studies.evaluation.statistics import (
    chi_square,
    direction_of,
    interval_of,
    resampled_means,
    share_interval,
)


def measured(truth, scores, length, graded=True):
    answers = Answers(np.array([truth], float), length, graded=graded)
    return {name: values[0] for name, values in answers.measures(np.array([scores], float)).items()}


def lists(longest):
    pairs = st.lists(st.tuples(st.integers(0, 4), st.integers(-2, 3)), min_size=2, max_size=longest)
    return pairs.filter(lambda pairs: len({truth for truth, _ in pairs}) > 1).map(
        lambda pairs: np.array(pairs).T / 4
    )


@given(lists(30), st.integers(1, 12))
def test_spearman_and_ndcg_agree_with_scipy_and_scikit_learn(pair, length):
    truth, scores = pair
    found = measured(truth, scores, length)
    expected = stats.spearmanr(truth, scores).statistic if np.ptp(scores) else 0
    assert found["spearman"] == pytest.approx(expected, abs=1e-9)
    assert found["ndcg"] == pytest.approx(ndcg_score([truth], [scores], k=length))


@pytest.mark.parametrize("levels", [3, 10**6])
def test_long_lists_agree_too(levels):
    random = np.random.default_rng(levels)
    counts, scores = (
        random.poisson(0.2, 3 * SHORT_LIST),
        random.integers(levels, size=3 * SHORT_LIST) / levels,
    )
    found = measured(counts, scores, 10, graded=False)
    assert found["spearman"] == pytest.approx(stats.spearmanr(counts, scores).statistic)
    assert found["ndcg"] == pytest.approx(ndcg_score([counts > 0], [scores], k=10))


def test_precision_and_recall_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth, scores = random.integers(5, size=40) / 4, random.permutation(40)
    found = measured(truth, scores, 7)
    assert found["precision"] == pytest.approx(precision_score(truth > 0.5, scores >= 33))
    assert found["recall"] == pytest.approx(recall_score(truth > 0.5, scores >= 33))


@given(lists(5), st.integers(1, 6))
def test_ties_give_the_mean_over_all_their_orders(pair, length):
    truth, scores = pair
    orders = [np.array(order) for order in itertools.permutations(range(len(truth)))]
    hits = [(truth > 0.5)[np.lexsort((order, -scores))[:length]].mean() for order in orders]
    assert measured(truth, scores, length)["precision"] == pytest.approx(np.mean(hits))


def test_a_constant_scorer_is_at_chance_and_rounding_noise_breaks_no_tie():
    found = measured([1, 0, 0, 0], [0.1 + 0.2, 0.3, 0.3, 0.3], 1, graded=False)
    assert found == {"spearman": 0, "ndcg": 0.25, "precision": 0.25, "recall": 0.25, "coverage": 1}


def test_no_prediction_scores_zero():
    assert set(measured([1, 0, 0.5], [np.nan] * 3, 2).values()) == {0}


def test_only_listed_columns_count():
    assert measured([1, np.nan, 0], [2, 9, 0], 1) == {
        "spearman": 1,
        "ndcg": 1,
        "precision": 1,
        "recall": 1,
        "coverage": 0.5,
    }


@pytest.mark.parametrize("truth", [[1, 1, 1], [1, np.nan, np.nan], [np.nan] * 3])
def test_a_list_without_an_order_is_not_scored(truth):
    assert np.isnan(list(measured(truth, [1, 2, 3], 2).values())).all()


def test_share_intervals_and_chi_square_agree_with_scipy():
    wilson = stats.binomtest(33, 87).proportion_ci(method="wilson")
    assert share_interval(33 / 87, 87) == pytest.approx(
        {"mean": 33 / 87, "low": wilson.low, "high": wilson.high}
    )
    expected = stats.chi2_contingency([[33, 30, 24], [7, 40, 40]]).pvalue
    assert chi_square(np.array([33, 30, 0, 24]), np.array([7, 40, 0, 40])) == pytest.approx(expected)


@pytest.mark.parametrize("people", [300, 5000])
def test_the_bootstrap_is_paired_and_agrees_with_scipy(people):
    random = np.random.default_rng(1)
    first = random.normal(size=people)
    second = first + 0.02 + random.normal(size=people) * 0.05
    means = resampled_means(np.array([first, second]), np.ones((2, people)), seed=0)
    found = interval_of(means[1] - means[0])
    low, high = stats.bootstrap(
        [second - first], np.mean, n_resamples=1000, method="percentile", rng=random
    ).confidence_interval
    assert means.shape == (2, 1001)
    assert (found["low"], found["high"]) == pytest.approx((low, high), abs=(high - low) / 8)
    assert (direction_of(found, people), direction_of(found, 3)) == (1, 0)
