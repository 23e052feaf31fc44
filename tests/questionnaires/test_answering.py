from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from hypothesis import given, settings
from hypothesis import strategies as st

from core.throttle import Throttle
from propagation.imports.direct import add_feedback
from propagation.imports.reports import imports_of
from propagation.models import Event, Person
from studies.models import Answer, Respondent
from studies.questionnaires import limits

LEAVES = ["stout", "white", "nebbiolo", "alba", "asti"]


def test_answers_become_ratings_with_their_scale_for_a_fresh_person(make_study, ontology):
    study = make_study(low=-3, high=3)
    taker = study.take(3, None, 0, -3)
    assert study.ratings() == []
    assert taker.answer(1).view["respondent"]["finished"]
    assert study.ratings() == [("stout", 3), ("nebbiolo", 0), ("alba", -3), ("asti", 1)]
    assert set(Event.objects.values_list("low", "high", "person")) == {(-3, 3, Person.objects.get().pk)}
    assert list(ontology.cohorts.get(name=study.get()["cohort"]).members.all()) == [Person.objects.get()]
    assert not imports_of(ontology).exists()


def test_nothing_is_asked_or_stored_before_consent(study):
    visitor = study.visitor().do("state")
    assert "Stout" not in str(visitor.view)
    assert visitor.send("answer", question=0, value=3).status_code == 409
    assert not Respondent.objects.exists()


def test_consent_is_to_the_text_that_was_shown(study):
    early, reading = study.take(4), study.visitor().do("state")
    study.change(consent="New terms.")
    assert reading.send("consent", consent_digest=reading.view["consent_digest"]).status_code == 409
    assert reading.consent().view["respondent"]["consent"] == "New terms."
    assert early.do("state").view["respondent"]["consent"] == "I agree."


def test_repeating_any_request_stores_nothing_twice(make_study):
    study = make_study(ask=2, order="random")
    taker = study.visitor().consent()
    assert taker.labels == taker.consent().labels
    for question in 0, 0, 1, 1, 0:
        taker.do("answer", question=question, value=4)
    assert (Respondent.objects.count(), Answer.objects.count(), len(study.ratings())) == (1, 2, 2)


def test_simultaneous_requests_store_nothing_twice(transactional_db, make_study):
    study = make_study(ask=2, order="random")
    twins = [study.visitor().do("state") for _ in range(4)]

    def take(twin):
        twin.secret = "0" * 32
        try:
            return twin.consent().do("answer", question=0, value=1).do("answer", question=1, value=5).labels
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(map(tuple, pool.map(take, twins)))) == 1
    assert (Respondent.objects.count(), Answer.objects.count(), len(study.ratings())) == (1, 2, 2)


@settings(max_examples=8)
@given(changes=st.lists(st.tuples(st.integers(0, 4), st.none() | st.integers(1, 5)), max_size=6))
def test_ratings_follow_any_series_of_corrections(study, changes):
    values = [1, None, 3, None, None]
    taker = study.take(*values)
    for question, value in changes:
        values[question] = value
        taker.do("answer", question=question, value=value)
    assert dict(study.ratings()) == {leaf: value for leaf, value in zip(LEAVES, values, strict=True) if value}
    assert Person.objects.filter(cohorts__isnull=False).count() == any(values)
    taker.do("withdraw")
    assert not Event.objects.exists() and not Person.objects.exists()


def test_withdrawing_removes_all_of_ones_own_and_nothing_else_even_when_closed(study, ontology):
    add_feedback(ontology, [{"person": "ann", "concept": "beer", "rating": 2}])
    leaving = study.take(1, 1, 1, 1, 1).do("answer", question=0, value=2)
    study.take(5, None, None, None, None)
    study.change(is_open=False)
    assert leaving.do("withdraw").do("withdraw").view["respondent"] is None
    assert study.ratings() == [("beer", 2), ("stout", 5)]
    assert [model.objects.count() for model in (Event, Person, Respondent, Answer)] == [2, 2, 1, 5]


def test_closing_stores_unfinished_answers_and_reopening_resumes(study):
    taker, late = study.take(5, 4), study.visitor().do("state")
    study.change(is_open=False)
    assert study.ratings() == [("stout", 5), ("white", 4)]
    assert taker.send("answer", question=2, value=1).status_code == 409
    assert late.send("consent", consent_digest=late.view["consent_digest"]).status_code == 409
    assert late.do("state").view == {"title": "Drinks", "open": False, "respondent": None}
    study.change(is_open=True)
    taker.do("state").answer(3, 2, 1)
    assert study.ratings() == list(zip(LEAVES, [5, 4, 3, 2, 1], strict=True))


@pytest.mark.parametrize("value", [0, 6, 2.5, "NaN", [], 10**30])
def test_an_answer_off_the_scale_is_refused(study, value):
    assert study.take().send("answer", question=0, value=value).status_code == 400
    assert not Answer.objects.exclude(answered=None).exists()


def test_merged_and_removed_concepts_are_not_asked_and_keep_their_answers(study, edit):
    taker = study.take(5)
    edit("remove", "white")
    edit("merge", "stout", into="asti")
    assert taker.do("state").labels == ["Stout", "Nebbiolo"]
    assert taker.send("answer", question=1, value=1).status_code == 409
    assert taker.answer(2, 3).view["respondent"]["finished"]
    assert study.ratings() == [("stout", 5), ("nebbiolo", 2), ("alba", 3)]
    assert study.get()["concepts"] == ["asti", "nebbiolo", "alba"]
    stout = study.get("results/")["concepts"][-1]
    assert (stout["label"], stout["note"], stout["mean"]) == ("Stout", "now part of Barbera d'Asti", 5)


def test_with_no_concept_left_it_is_closed(make_study, edit):
    study = make_study(concepts=["stout"])
    edit("remove", "stout")
    assert not study.visitor().do("state").view["open"]
    assert b"have left the ontology" in study.client.get(study.made["url"]).content


def test_namesakes_are_told_apart(make_study, edit):
    edit("rename", "stout", label="Nebbiolo")
    assert make_study(concepts=["stout", "nebbiolo"]).take(1).labels == [
        "Nebbiolo (Beer)",
        "Nebbiolo (Red wine)",
    ]


def test_random_order_differs_between_people(make_study):
    study = make_study(order="random")
    assert len({study.take().labels[0] for _ in range(15)}) > 1


def test_adaptive_order_covers_the_branches_with_nobody_elses_answers(make_study, make_ontology):
    leaves = [f"{branch}{number}" for branch in "abc" for number in range(4)]
    rows = [
        "id,parent",
        "top,",
        *(f"{branch},top" for branch in "abc"),
        *(f"{leaf},{leaf[0]}" for leaf in leaves),
    ]
    study = make_study(make_ontology("\n".join(rows).encode()), concepts=leaves, order="adaptive", ask=3)
    assert sorted(label[0] for label in study.take(5, 1, 3).labels) == ["a", "b", "c"]
    assert len(set(study.take(None, None, None).labels)) == 3


def test_adaptive_order_learns_from_the_crowd(make_study, make_ontology):
    """Simulated people agree on a to d, and each has one taste for all of w to z."""
    ontology = make_ontology(("id,parent\ntop,\n" + "\n".join(f"{leaf},top" for leaf in "abcdwxyz")).encode())
    study = make_study(ontology, concepts=list("abcdwxyz"), order="adaptive")
    assert study.take().labels == ["a"]
    rows = [
        {"person": f"p{person}", "concept": leaf, "rating": 3 if leaf in "abcd" else 1 + person % 5}
        for person in range(60)
        for leaf in "abcdwxyz"
    ]
    add_feedback(ontology, rows)
    assert study.take().labels[0] in "wxyz"


def test_public_pages_tell_nothing_of_the_site_and_set_no_cookie(study):
    visitor = study.take(3)
    answers = [study.client.get(visitor.link), visitor.send("state"), visitor.client.get("/q/unknown/")]
    assert [answer.status_code for answer in answers] == [200, 200, 404]
    for answer in answers:
        assert answer["Referrer-Policy"] == "no-referrer" and not answer.cookies
        assert not any(word in answer.content for word in (b"/o/", b"/api/", b"sign-", b"researcher"))
    stored = str([*Respondent.objects.values(), *Answer.objects.values()])
    assert "127.0.0.1" not in stored and visitor.secret not in stored


def test_a_class_of_200_behind_one_address_passes(study):
    digest = study.visitor().do("state").view["consent_digest"]
    for _ in range(200):
        study.visitor().do("consent", consent_digest=digest)
    assert study.get("results/")["started"] == 200


def test_a_flood_is_told_to_wait(study, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS", Throttle("test", 2, 10**9))
    visitor = study.visitor().do("state").do("state")
    for refused in visitor.send("state"), visitor.client.get(visitor.link):
        assert refused.status_code == 429 and int(refused["Retry-After"]) > 0
