from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from propagation.engine import (
    DEFAULT_WEIGHTS,
    EventLog,
    Hierarchy,
    Parameters,
    Scope,
    Tags,
    gather,
    make_model,
)
from recommender.ranking import METHODS, Catalogue, Ranker, Readers, Taste, peers, study_readers
from recommender.ranking.everyone import list_for_everyone
from recommender.ranking.readers import approvals

SCOPE = Scope(
    Hierarchy.from_parents({"top": [], "x": "top", "y": "top", "a": "x", "b": "x", "c": "y", "d": "y"})
)
TOP, X, Y, A, B, C, D = range(7)
MODEL = make_model(SCOPE, Parameters())
NONE = np.array([], int)


def catalogue_of(tags, years=((), ())):
    return Catalogue(SCOPE, Tags(*np.array(tags, float).reshape(-1, 3).T), years)


def world(tags, rows, quality=((), ())):
    catalogue, log = catalogue_of(tags), EventLog.from_rows(rows)
    evidence = gather(log, SCOPE, Parameters(), tags=Tags(*np.array(tags, float).reshape(-1, 3).T))
    readers = study_readers(catalogue, MODEL, evidence, approvals(log, DEFAULT_WEIGHTS, 1e9), quality=quality)

    def taste_of(person):
        return Taste(MODEL.profile(evidence, person).interest, log.item[log.person == person], int(person))

    return Ranker(catalogue, readers), taste_of


def interest(**values):
    return np.array([values.get(name, 0.0) for name in SCOPE.hierarchy.ids])


def items(ranker, taste, method, count=10):
    return [pick.item for pick in ranker.recommend(taste, method, count)]


def test_quickstep_multiplies_confidence_by_interest_on_the_top_three_topics_with_items():
    tags = [(0, A, 0.5), (1, B, 1), (2, C, 0.9), (3, D, 1), (4, TOP, 1), (5, A, 1), (5, B, 1)]
    taste = Taste(interest(top=9, x=8, a=1, b=0.6, c=0.4, d=0.39), NONE)
    picks = Ranker(catalogue_of(tags), Readers.nobody()).recommend(taste, "quickstep", 10)
    assert [(pick.item, pick.score) for pick in picks] == [
        (5, 1),
        (1, 0.6),
        (0, 0.5),
        (2, pytest.approx(0.36)),
    ]


def test_foxtrot_takes_the_three_best_scored_of_what_similar_people_read():
    tags = [*((item, A, 1) for item in range(7)), (7, B, 1), (8, D, 1), (9, D, 1)]
    read = {0: [0], 1: [0, 1, 2, 3, 4], 2: [8, 9]}
    rows = [{"person": person, "item": item} for person, own in read.items() for item in own]
    ranker, taste_of = world(tags, rows, quality=([1, 2, 2, 3, 4, 5], [1, 5, 1, 4, 2, 5]))
    assert items(ranker, taste_of(0), "foxtrot") == [3, 2, 4]


def test_ranked_breaks_ties_by_freshness_and_lets_no_topic_fill_the_list():
    tags = [(item, A if item < 30 else D, 1) for item in range(40)]
    ranker = Ranker(catalogue_of(tags, (range(40), range(1980, 2020))), Readers.nobody())
    listed = items(ranker, Taste(interest(a=1, d=1e-4), NONE), "ranked")
    assert [item for item in listed if item < 30] == [29, 28, 27, 26, 25]
    assert listed[0] == 29


def test_bestsellers_leave_room_for_a_newcomers_own_topic():
    tags = [(item, [A, B, C, D][item // 10], 1) for item in range(40)]
    rows = [{"person": p, "item": item, "time": p} for p in range(1, 200) for item in range(20)]
    ranker, _ = world(tags, [*rows, {"person": 0, "item": 39, "time": 0}])
    assert ranker.standing.pull > 0.05
    assert any(pick.on_top_topic for pick in ranker.recommend(Taste(interest(d=1), NONE), "ranked", 4))


def test_readers_count_for_nothing_where_each_item_is_taken_once():
    rows = [{"person": item % 9, "item": item, "time": item} for item in range(4000)]
    assert world([(item, A, 1) for item in range(4000)], rows)[0].standing.pull < 0.01


TAGS = st.lists(st.tuples(st.integers(0, 25), st.integers(0, 6), st.sampled_from([0.3, 1])), max_size=40)
ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "person": st.integers(0, 5),
            "item": st.integers(0, 27),
            "action": st.sampled_from(["like", "view", "dislike"]),
            "time": st.integers(0, 9),
        }
    ),
    min_size=1,
    max_size=40,
)


@settings(max_examples=60)
@given(TAGS, ROWS)
def test_lists_hold_only_unseen_items_once_and_agree_with_the_daily_run(tags, rows):
    ranker, taste_of = world(tags, rows)
    taste = taste_of(rows[0]["person"])
    for method in METHODS:
        listed = items(ranker, taste, method)
        assert len(set(listed)) == len(listed) <= 10
        assert set(listed) <= {item for item, _, _ in tags} - set(taste.seen)
        assert items(ranker, taste, method, 3) == listed[:3]
        assert list_for_everyone(ranker, np.array([taste.key]), taste_of, method, 10).item.tolist() == listed
    assert sorted(pick.item for pick in ranker.rerank(taste, range(28))) == list(range(28))


@settings(max_examples=30)
@given(TAGS, ROWS)
def test_similarity_is_pearsons_r_over_the_topics(tags, rows):
    ranker, taste_of = world(tags, rows)
    taste, topics = taste_of(rows[0]["person"]), ranker.catalogue.is_topic
    for row, r in zip(*ranker.similar(taste), strict=True):
        other = taste_of(ranker.readers.people[row])
        assert other.key != taste.key
        assert r == pytest.approx(np.corrcoef(taste.interest[topics], other.interest[topics])[0, 1], abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_ruling_readers_out_by_their_weight_finds_the_same_peers(seed):
    random = np.random.default_rng(seed)
    profiles = random.normal(size=(2000, 4)).astype(np.float32)
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
    readers = replace(Readers.nobody(), people=np.arange(2000), profiles=profiles)
    own = profiles[:20]
    overlaps = [
        (20 + np.sort(random.choice(1980, size, replace=False)), random.random(size) ** 4)
        for size in random.integers(0, 400, 20)
    ]
    shortcuts = [peers._among_overlap(readers, *person, 5) for person in zip(own, overlaps, strict=True)]
    assert sum(found is not None for found in shortcuts) >= 10
    found = peers.most_similar(readers, own, range(20), 5, overlaps)
    for person, ((rows, more), similar) in enumerate(zip(overlaps, found, strict=True)):
        weights = np.full(2000, peers.OVERLAP_FLOOR)
        weights[rows] += more
        weights[person] = 0
        assert similar.rows.tolist() == np.argsort(-weights * (profiles @ own[person]))[:5].tolist()
