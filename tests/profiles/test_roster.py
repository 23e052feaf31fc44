"""The people in memory always equal those in the database, whichever way they were read."""

import random

import pytest

from ontology_admin.access import ontology_named
from propagation.imports import add_feedback, undo_import
from propagation.imports.direct import add_people
from propagation.models import Person
from propagation.profiles import roster
from propagation.profiles.roster import roster_of


def like(ontology, person):
    add_feedback(ontology, [{"person": person, "concept": "alba", "action": "like"}])
    return ontology_named(ontology.slug)


@pytest.mark.parametrize("seed", range(2))
def test_through_feedback_descriptions_and_undoing(ontology, seed):
    pick = random.Random(seed)
    for _ in range(20):
        ontology = like(ontology, f"p{pick.randrange(20)}")
        step = pick.choice(["describe", "describe", "undo", "nothing", "nothing"])
        if step == "describe":
            add_people(
                ontology, [{"person": f"p{n}", "town": pick.choice("ab")} for n in pick.sample(range(20), 2)]
            )
        elif step == "undo":
            undo_import(pick.choice(ontology.batches.filter(version__isnull=False).order_by("pk")))
        held = roster_of(ontology_named(ontology.slug))
        stored = list(Person.objects.published(ontology.pk).order_by("pk"))
        assert [(pk, held.ids[n], held.attributes(n)) for n, pk in enumerate(held.pks)] == [
            (person.pk, person.ident, person.attributes) for person in stored
        ]
        in_a = [n for n, person in enumerate(stored) if person.attributes.get("town") == "a"]
        cohort = held.by_attribute.get("town=a")
        assert (cohort.people.tolist() if cohort else []) == in_a


def test_a_new_person_is_the_only_row_read(ontology, monkeypatch):
    roster_of(like(ontology, "ann"))
    read, listed = [], roster._listed
    monkeypatch.setattr(roster, "_listed", lambda people: read.extend(map(str, people)) or listed(people))
    assert roster_of(like(ontology, "bob")).ids == ["ann", "bob"]
    assert read == ["bob"]
