import pytest

from propagation.calibration import crowd
from propagation.profiles.groups import Group, person_named
from propagation.profiles.queries import saved_setup


def test_each_event_says_why_it_has_no_effect(ontology, load, ask):
    load("item,concept,title", "bottle,asti,A bottle", "cork,,A cork")
    load(
        "person,concept,item,action,rating,quality,time",
        "a,alba,,,1,,2024-01-01",
        "a,alba,,,5,,2024-01-02",
        "a,stout,,like,,,2024-01-03",
        "a,wine,,like,,,2024-01-04",
        "a,red,,sniff,,,2024-01-05",
        "a,,cork,like,,,2024-01-06",
        "a,,bottle,,,4,2024-01-07",
        "a,,bottle,buy,,,2024-01-08",
        "a,alba,,,3,,2024-01-09",
    )
    ontology.contexts.update(surface={"wine": 0})
    events = ask("person/events", person="a", at="2024-01-08")["events"]
    effects = "later counts quality untagged weightless surface outside counts replaced"
    assert [event["effect"] for event in events] == effects.split()
    assert (events[1]["title"], events[1]["concepts"][0]["concept"]) == ("A bottle", "asti")
    page = ask("person/events", person="a", limit=1, offset=7)
    assert (page["count"], [event["effect"] for event in page["events"]]) == (9, ["replaced"])
    assert len(ask("person/events", person="a", limit=1, **{"as": "csv"}).splitlines()) == 10


def test_top_interests_by_level_and_dislikes(load, ask):
    load("person,concept,action", "a,alba,like", "a,stout,dislike")
    answer = ask("person/interests", person="a")
    assert [(row["concept"], row["direct"]) for row in answer["interests"][:2]] == [
        ("alba", True),
        ("barbera", False),
    ]
    assert answer["dislikes"][0]["concept"] == "stout"
    assert [row["concept"] for row in ask("person/interests", person="a", level=2)["interests"]] == [
        "red",
        "white",
    ]


@pytest.mark.parametrize("model", ["anisotropic", "decay"])
def test_the_timeline_agrees_with_the_profile_at_each_time(ontology, load, ask, model):
    load("person,concept,time", "a,alba,2024-01-01", "a,stout,2024-02-01", "b,red,2024-03-01")
    ontology.contexts.update(parameters={"model": model})
    timeline = ask("person/timeline", person="a", concept=["stout", "barbera"])
    assert [timeline["times"][end][:10] for end in (0, -1)] == ["2024-01-01", "2024-03-01"]
    for place, time in list(enumerate(timeline["times"]))[::2]:
        setup = saved_setup(ontology, {"at": time})
        interest = Group(setup, person_named(ontology, "a")).profile.interest
        for line in timeline["concepts"]:
            assert line["interest"][place] == pytest.approx(interest[setup.snapshot.index[line["concept"]]])


def test_a_person_without_events_has_empty_answers(load, ask):
    load("person,town", "a,Alba")
    assert ask("person/timeline", person="a") == {"times": [], "concepts": []}
    assert ask("person/interests", person="a")["interests"] == []
    assert ask("person/events", person="a") == {"count": 0, "events": []}


def test_figures_say_that_a_calibrated_fit_is_on_its_way(ontology, drinkers, ask, monkeypatch):
    assert "crowd" not in ask("heatmap")
    monkeypatch.setattr(crowd, "MOST_EVENTS_IN_REQUEST", 1)
    ontology.contexts.update(parameters={"model": "calibrated"})
    for path in "heatmap", "person/interests", "person/timeline":
        assert "learning from the crowd" in ask(path, person="p1")["crowd"]["note"]
