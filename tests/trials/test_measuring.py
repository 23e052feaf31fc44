import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from studies.trials.measuring.allocation import allocate
from studies.trials.measuring.comparing import compare, over_time, summarise
from studies.trials.measuring.measures import DAY, WEEK, Acts, Cases, followed, good_topics
from studies.trials.measuring.wording import finding, verdict
from tests.trials.simulating import simulated_cases


def acts(*rows):
    """Rows of person, item, topic and day."""
    person, item, topic, day = np.array(rows, int).reshape(-1, 4).T
    return Acts(person, item, topic, day * float(DAY))


def listed(cases):
    return sorted(zip(*(column.tolist() for column in cases), strict=True))


@given(st.integers(0, 99), st.integers(2, 6), st.lists(st.integers(0, 20), min_size=1, max_size=8))
def test_groups_stay_within_one_person_of_each_other_however_people_arrive(seed, groups, arrivals):
    given_out = []
    for people in arrivals:
        given_out += allocate(seed, groups, len(given_out), people).tolist()
        assert np.ptp(np.bincount(np.array(given_out, int), minlength=groups)) <= 1


def test_neighbours_share_a_group_about_half_the_time():
    together = [len(set(allocate(seed, 2, 0, 40)[:2])) == 1 for seed in range(300)]
    assert 0.4 < np.mean(together) < 0.6


ROWS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.just(0), st.integers(0, 20)), max_size=15)


@given(ROWS, ROWS)
def test_an_opening_answers_the_latest_showing_before_it(shown, opened):
    hits = set()
    for person, item, _, day in opened:
        days = [row[3] for row in shown if row[:2] == (person, item) and 0 <= day - row[3] <= 7]
        hits |= {(person, item, max(days) // 7)} if days else set()
    cases = {(person, item, day * DAY // WEEK) for person, item, _, day in shown}
    expected = sorted((case[0], case[2], case in hits) for case in cases)
    assert listed(followed(acts(*shown), acts(*opened))) == expected


def test_a_topic_is_good_unless_it_or_an_item_under_it_is_rejected():
    shown = acts((0, 1, 10, 0), (0, 2, 10, 0), (0, 3, 11, 0), (0, 4, 12, 0), (0, 5, 10, 8), (1, 1, 10, 0))
    rejected = acts((0, 2, -1, 1), (0, -1, 11, 1), (0, 99, -1, 1), (1, -1, 12, 1))
    expected = [(0, 0, False), (0, 0, False), (0, 0, True), (0, 1, True), (1, 0, True)]
    assert listed(good_topics(shown, rejected)) == expected


def test_more_events_from_the_same_people_do_not_narrow_an_interval():
    cases = simulated_cases(np.random.default_rng(0), 30)["good_topics"]
    once, tenfold = (over_time(Cases(*(np.tile(c, n) for c in cases)), 6, 0)["overall"] for n in (1, 10))
    assert once["low"] < once["mean"] < once["high"]
    assert (once["low"], once["high"]) == (tenfold["low"], tenfold["high"])


def test_one_person_gives_a_wide_interval_and_an_idle_week_none():
    figures = over_time(Cases(np.zeros(50, int), np.ones(50, int), np.ones(50, bool)), 3, 0)
    assert figures["weekly"][1]["low"] < 0.3
    assert figures["weekly"][0] is figures["weekly"][2] is None


def test_a_planted_effect_is_found_in_the_right_group_and_measure():
    random = np.random.default_rng(0)
    groups = [simulated_cases(random, 80, lift={"page_accuracy": lift}) for lift in (1, 2.5, 1)]
    findings = {name: finding(m, "ABC") for name, m in summarise(groups, [80] * 3, 6, 0).items()}
    assert [name for name, found in findings.items() if found["state"] == "different"] == ["page_accuracy"]
    assert "“B” is above “A”" in findings["page_accuracy"]["text"]
    assert "“B” is above “C”" in findings["page_accuracy"]["text"]
    assert verdict(findings)["title"] == "The groups differ."


def test_identical_groups_seldom_differ_on_any_measure():
    alarms = 0
    for seed in range(100):
        random = np.random.default_rng(seed)
        found = compare([simulated_cases(random, 20) for _ in range(2)], [20, 20], seed)
        assert all(len(pairs) == 1 for pairs in found.values())
        alarms += any(pair["differs"] for (pair,) in found.values())
    assert alarms <= 10  # 5 are expected; seven uncorrected tests would give 30


def test_a_handful_of_people_decide_nothing():
    random = np.random.default_rng(0)
    groups = [simulated_cases(random, 5, lift={"page_accuracy": lift}) for lift in (1, 100)]
    findings = {name: finding(m, "AB") for name, m in summarise(groups, [5, 5], 6, 0).items()}
    assert verdict(findings)["state"] == "undecided"
