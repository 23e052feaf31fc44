import numpy as np
import pytest

from core.errors import InputError
from propagation.engine import (
    Coverage,
    EventLog,
    Hierarchy,
    Parameters,
    Scope,
    Tags,
    coverage,
    gather,
    make_model,
    placement,
)

DAY = 86_400
WINE, RED, ROUGE, BEER, OLD, GONE = range(6)
HIERARCHY = Hierarchy(
    ["wine", "red", "rouge", "beer", "old", "gone"],
    [(RED, WINE)],
    equivalents=[(RED, ROUGE)],
    deprecated=[n >= OLD for n in range(6)],
    successor=[-1, -1, -1, -1, RED, -1],
)
SCOPE = Scope(HIERARCHY, {WINE: 0})


def evidence_of(*rows, parameters=None, **options):
    return gather(EventLog.from_rows(rows), SCOPE, parameters or Parameters(), **options)


def test_an_action_without_a_weight_is_named_and_has_no_effect():
    evidence = evidence_of(*[{"concept": RED, "action": "wave"}] * 2, {"concept": WINE, "action": "view"})
    assert evidence.unweighted == {"wave": 2}
    assert evidence.direct([0]).tolist() == [WINE]


def test_direct_feedback_follows_replacements_to_all_equivalents():
    evidence = evidence_of({"concept": OLD}, {"concept": BEER}, {"person": 1, "concept": WINE})
    assert evidence.direct(0).tolist() == [RED, ROUGE]


def test_decay_counts_whole_days_back_from_the_newest_event():
    times = [0, 8.5 * DAY, 9 * DAY, None]
    evidence = evidence_of(*({"concept": RED, "time": t} for t in times), parameters=Parameters("decay"))
    assert evidence.feedback.tolist() == [1 + 10 + 10 + 10]


def test_huge_values_give_finite_interest():
    evidence = evidence_of(*[{"concept": RED, "value": 1e308}] * 3)
    assert make_model(SCOPE, Parameters()).profile(evidence, 0).interest[RED] == 0.5


@pytest.mark.parametrize("row", [{"concept": RED, "rating": 3, "low": 3, "high": 3}, {"concept": 6}])
def test_unusable_events_are_refused(row):
    with pytest.raises(InputError):
        evidence_of(row)


def test_logs_are_cut_and_joined_with_their_action_names():
    first = EventLog.from_rows([{"concept": 1, "action": "view"}, {"concept": 2}])
    second = EventLog.from_rows([{"person": 2, "concept": 3, "action": "buy"}])
    log = EventLog.concatenate([first, second]).take(np.array([True, False, True]))
    assert [log.actions[code] for code in log.action] == ["view", "buy"]
    assert (log.concept.tolist(), log.people) == ([1, 3], 3)


def test_each_event_has_one_fate_and_counts_once_per_concept():
    tags = Tags([0, 0, 0, 2], [RED, OLD, BEER, GONE], [1, 1, 1, 1])
    rows = [{"concept": n} for n in (WINE, OLD, BEER, GONE)] + [{"item": n} for n in (0, 0, 1, 2, 9)]
    log = EventLog.from_rows(rows)
    assert coverage(log, SCOPE, tags) == Coverage(untagged=2, withdrawn=2, outside=1, surface=1, effective=3)
    assert placement(log, HIERARCHY, tags).tolist() == [1, 3, 0, 3, 0, 0]
    assert coverage(log, SCOPE).untagged == 5
    assert not placement(log.take([]), HIERARCHY).any()
