import math

import pytest

from propagation.imports.jobs import import_table
from propagation.models import Context, Person


def test_a_profile_follows_the_formula(interests):
    profile = interests(person="ann", at="2024-01-15", k=2)
    sensed = 3 / 4 * math.tanh(0.5 / 2)
    assert profile["barbera"] == pytest.approx(sensed / 2)
    assert profile["red"] == pytest.approx(sensed / 2 * math.exp(-2 / 9))
    assert profile["beer"] == pytest.approx(sensed / 2 * math.exp(-2 * (1 / 9 + 1 / 3 + 1 + 1)))
    assert list(profile.values()) == sorted(profile.values(), reverse=True)


def test_a_what_if_is_not_stored(interests):
    before = interests(person="ann")
    assert interests(person="ann", sigma=0.9, weight="comment=5", model="decay") != before
    assert interests(person="ann") == before


def test_a_saved_context_gives_what_its_what_if_gave(interests, ontology):
    Context.objects.create(ontology=ontology, name="near", parameters={"k": 4}, weights={"view": 2})
    assert interests(person="ann", context="near") == interests(person="ann", k=4, weight="view=2")


def test_a_cohort_has_the_mean_of_its_members(interests):
    members = [interests(person=person) for person in ("ann", "007", "cat", "dan", "eve")]
    mean = {concept: sum(member[concept] for member in members) / 5 for concept in members[0]}
    assert interests(cohort="everyone") == pytest.approx(mean)


def test_new_feedback_counts_at_once(interests, ontology):
    alone, together = interests(person="007"), interests(cohort="everyone")
    import_table(ontology, "more.csv", b"person,concept,action,time\n007,white,buy,2024-04-01\n")
    assert interests(person="007")["white"] > alone["white"]
    assert interests(cohort="everyone")["white"] > together["white"]


def test_trying_an_action_out_equals_doing_it(interests):
    assert interests(**{"try": "like=Stout"}) == interests(person="007")


def test_the_parts_add_up(interests):
    sensed, propagated = (interests(person="ann", part=part) for part in ("sensed", "propagated"))
    assert {c: sensed[c] + propagated[c] for c in sensed} == pytest.approx(interests(person="ann"))


@pytest.mark.parametrize(
    ("level", "concepts"),
    [("1", {"wine", "beer"}), ("leaves", {"stout", "white", "nebbiolo", "alba", "asti"})],
)
def test_a_list_is_filtered_by_level(interests, level, concepts):
    assert set(interests(person="ann", level=level)) == concepts


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"k": "nan"}, "k must be"),
        ({"c": "0.5"}, "c must be"),
        ({"direction": "sideways"}, "direction must be"),
        ({"weight": "like=inf"}, "weight of “like”"),
        ({"weight": "3"}, "ACTION=WEIGHT"),
        ({"at": "01/02/2024"}, "could be"),
        ({"top": "-1"}, "top"),
        ({"context": "absent"}, "no context “absent”"),
        ({"try": "juggle=wine"}, "juggle"),
        ({"try": "like=absent"}, "absent"),
        ({"cohort": "everyone"}, "not both"),
    ],
)
def test_a_bad_query_names_its_cause(ask, query, cause):
    assert cause in ask("profile", 400, person="ann", **query)["detail"]


def test_an_unknown_person_is_not_found(ask):
    assert "“7”" in ask("profile", 404, person="7")["detail"]


@pytest.mark.parametrize("path", ["profile", "explanation", "explore"])
def test_a_curator_sees_cohorts_but_neither_people_nor_tiny_cohorts(ask, client_as, ontology, path):
    import_table(ontology, "people.csv", b"person,team\nann,solo\n")
    as_curator = {"client": client_as("curator"), "concept": "wine"}
    ask(path, 200, cohort="everyone", **as_curator)
    ask(path, 403, person="ann", **as_curator)
    ask(path, 403, cohort="team=solo", **as_curator)


def test_a_participant_sees_only_themselves(ask, client_as):
    participant = client_as("participant")
    Person.objects.filter(ident="ann").update(account=participant.user)
    assert ask("profile", client=participant, person="ann") == ask("profile", person="ann")
    ask("profile", 403, participant, person="cat")
    ask("profile", 403, participant, person="nobody at all")
    ask("profile", 403, participant, cohort="everyone")
