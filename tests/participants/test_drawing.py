import time
from datetime import timedelta

import pytest
from django.utils import timezone

from propagation.models import Declaration

INTERESTS = "/api/v1/ontologies/wine/person/interests/?person=ann"


def draw(client, topic="stout", level=1, first=0, last=30):
    start, end = (str(timezone.localdate() + timedelta(days)) for days in (first, last))
    return client.send("bars", topic=topic, level=level, start=start, end=end)


@pytest.mark.parametrize("model", ["anisotropic", "decay"])
def test_on_an_old_log_a_bar_counts_at_once_and_still_after_the_first_click(ann, library, model):
    library.contexts.update(parameters={"model": model})
    before = ann.topics_suggested()
    bar = draw(ann, last=0).json()["id"]
    first = ann.read("suggestions")["items"][0]
    assert before[0] == "alba"
    assert (first["topic"]["concept"], first["reason"][:32]) == ("stout", "You drew your interest in Stout.")
    ann.get(first["link"])
    assert ann.read("suggestions")["items"][0]["reason"].startswith("You drew")
    assert ann.delete(f"{ann.data}bars/{bar}/").status_code == 204
    assert "You drew" not in str(ann.read("suggestions"))


def test_removing_a_bar_restores_the_suggestions(ann):
    before = ann.topics_suggested()
    bar = draw(ann, "barbera", -1).json()["id"]
    assert not {"alba", "asti"} & set(ann.topics_suggested())
    ann.delete(f"{ann.data}bars/{bar}/")
    assert ann.topics_suggested() == before


def test_a_removed_bar_is_kept_only_for_the_time_in_which_it_counted(ann, client_as):
    before = time.time()
    bar = draw(ann, level=-1, first=-30).json()["id"]
    assert [ann.delete(f"{ann.data}bars/{bar}/").status_code for _ in range(2)] == [204, 400]
    kept = Declaration.objects.get()
    assert before <= kept.start < kept.end < time.time()
    assert ann.read("graph")["bars"] == client_as("researcher").get(INTERESTS).json()["dislikes"] == []


def test_researchers_see_a_bar_at_the_default_time(ann, client_as):
    draw(ann, level=-1)
    seen = client_as("researcher").get(INTERESTS).json()
    assert seen["dislikes"][0]["concept"] == "stout"


def test_bars_say_whether_they_count(ann):
    before = ann.topics_suggested()
    draw(ann, first=-60, last=-1)
    draw(ann, first=2, last=9)
    assert ann.topics_suggested() == before
    draw(ann)
    draw(ann, level=-1, last=0)
    graph = ann.read("graph")
    assert [bar["state"] for bar in graph["bars"]] == ["now", "overruled", "later", "over"]
    assert graph["bars"][0]["start"] == graph["bars"][0]["end"] == graph["today"]
    assert "stout" not in ann.topics_suggested()


def test_the_lines_run_from_the_first_event_to_now_on_the_scale_of_the_bars(ann):
    draw(ann)
    graph = ann.read("graph", span="all")
    lines = {line["concept"]: line["levels"] for line in graph["lines"]}
    assert graph["first"] < -3650 < 0 <= graph["days"][-1] <= 1.05 < graph["last"]
    assert (lines["alba"][0], lines["stout"][-1]) == (0, 1)
    assert lines["alba"][1] > lines["stout"][1]


@pytest.mark.parametrize(
    "fault", [{"level": 1.5}, {"level": "nan"}, {"first": 3, "last": 2}, {"topic": "tea"}, {"last": 10**6}]
)
def test_a_faulty_bar_is_refused(ann, fault):
    assert draw(ann, **fault).status_code == 400
    assert not Declaration.objects.exists()


def test_nobody_removes_anothers_bar(ann, visit):
    bar, bob = draw(ann).json()["id"], visit("bob")
    assert bob.delete(f"{bob.data}bars/{bar}/").status_code == 400
    assert (len(ann.read("graph")["bars"]), bob.read("graph")["bars"]) == (1, [])


def test_a_treatment_can_close_the_graph(ann, treat):
    bar = draw(ann).json()["id"]
    assert "interests/" in ann.get(ann.home).text
    treat(may_draw=False)
    assert "interests/" not in ann.get(ann.home).text
    answers = ann.get(f"{ann.home}interests/"), ann.get(f"{ann.data}graph/"), draw(ann)
    assert {answer.status_code for answer in (*answers, ann.delete(f"{ann.data}bars/{bar}/"))} == {403}
    assert ann.topics_suggested()[0] == "alba"
