import numpy as np
import pytest
from numpy.testing import assert_allclose

from propagation.engine import CHOICES, MODELS, Parameters, rank
from tests.engine.cases import PEOPLE, Case, for_all, parameters

EVERYONE = np.arange(PEOPLE)


def assert_close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-11, atol=1e-12)


def assert_profiles_match(case, parameters):
    expected = case.expected(parameters)
    model, evidence = case.run(parameters)
    for people in ([0], [1], [2], [2, 0], EVERYONE):
        profile, mean = model.profile(evidence, people), expected[people].mean(0)
        assert_close(profile.interest, mean.sum(1))
        assert_close(profile.sensed, mean[:, 0])
        assert_close(profile.propagated, mean[:, 1])
    for concepts in (np.arange(case.size), [case.size - 1, 0], []):
        assert_close(model.matrix(evidence, EVERYONE, concepts), expected.sum(2)[:, concepts])


@for_all(600, parameters=parameters)
def test_profiles_cohort_means_and_matrices_equal_brute_force(seed, parameters):
    assert_profiles_match(Case(seed), parameters)


@pytest.mark.parametrize("max_p", [None, 1.7])
@pytest.mark.parametrize("seed", [1, 3, 4])
def test_more_sources_than_one_block(seed, max_p):
    assert_profiles_match(Case(seed, size=90, events=150), Parameters(max_p=max_p))


@for_all(100, parameters=parameters)
def test_top_lists_are_the_head_of_each_profile(seed, parameters):
    case = Case(seed)
    model, evidence = case.run(parameters)
    concepts, values = model.top(evidence, EVERYONE, 4)
    for person, interest in enumerate(case.interests(parameters)):
        ids = case.hierarchy.ids
        expected = sorted(case.world.relevant, key=lambda n: (-interest[n].round(12), ids[n]))[:4]
        assert concepts[person].tolist() == expected
        assert_close(values[person], interest[expected])


@for_all(150, parameters=parameters)
def test_explanations_add_up_and_lead_from_source_to_concept(seed, parameters):
    case = Case(seed)
    expected = case.expected(parameters)
    model, evidence = case.run(parameters)
    for people in ([0], EVERYONE):
        for concept in range(0, case.size, 2):
            sensed, propagated = expected[people, concept].mean(0)
            short, full = (model.explain(evidence, people, concept, limit) for limit in (2, None))
            assert_close(short.interest, sensed + propagated)
            assert_close(sum(part.amount for part in short.contributions) + short.rest, short.interest)
            assert short.contributions == full.contributions[:2]
            assert short.rest_count == len(full.contributions[2:])
            assert_close(sum(part.amount for part in full.contributions if part.kind != "propagated"), sensed)
            sizes = [round(abs(part.amount), 11) for part in full.contributions]
            assert sizes == sorted(sizes, reverse=True)
            assert all((part.path[0], part.path[-1]) == (part.source, concept) for part in full.contributions)


@for_all(60, parameters=parameters)
def test_the_order_of_actions_does_not_matter(seed, parameters):
    case = Case(seed)
    actions = [row | {"rating": None} for row in case.rows]
    shuffled = case.random.sample(actions, len(actions))
    assert_close(case.interests(parameters, shuffled), case.interests(parameters, actions))


@for_all(60, parameters=parameters)
def test_splitting_an_action_does_not_matter(seed, parameters):
    case = Case(seed)
    whole = [row | {"rating": None, "value": row["value"] or 1} for row in case.rows]
    split = [row | {"value": row["value"] * share} for row in whole for share in (0.25, 0.75)]
    assert_close(case.interests(parameters, split), case.interests(parameters, whole))


@for_all(100, parameters=parameters)
def test_averaged_interest_stays_between_minus_one_and_one(seed, parameters):
    combine = "reach" if parameters.combine == "sum" else parameters.combine
    case = Case(seed)
    assert np.abs(case.interests(parameters.replace(model="anisotropic", combine=combine))).max() <= 1
    assert np.abs(case.interests(Parameters(k=parameters.k, c=parameters.c))).max() < 1


@for_all(30)
def test_ranking_rounds_and_breaks_ties_by_id(seed):
    case = Case(seed, size=40)
    generator = np.random.default_rng(seed)
    values = generator.integers(-1, 2, 40) + generator.random(40) * 1e-14
    chosen = np.flatnonzero(generator.random(40) < 0.8)
    expected = sorted(chosen, key=lambda n: (-round(values[n]), case.hierarchy.ids[n]))
    for top in (None, 0, 1, 7, 99):
        assert rank(values, case.hierarchy, chosen, top).tolist() == expected[:top]


def test_nobody_has_no_interest_and_an_unknown_person_is_refused():
    case = Case(1)
    model, evidence = case.run(Parameters())
    assert not model.profile(evidence, []).interest.any()
    assert model.matrix(evidence, [], [0]).shape == (0, 1)
    assert model.explain(evidence, [], 0).contributions == []
    with pytest.raises(IndexError):
        model.profile(evidence, [PEOPLE])


def test_every_model_on_offer_is_registered():
    assert tuple(MODELS) == CHOICES["model"]
