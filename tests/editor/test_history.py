import threading

import pytest
from django.db import connection

from core.errors import ConflictError, InputError
from ontology_admin.editing import commit, document_at, plan
from ontology_admin.models import Ontology


def rename(concept, label):
    return {"op": "rename", "concept": concept, "label": label}


def revert(revision):
    return {"op": "revert", "revision": revision}


def test_curators_on_different_concepts_never_conflict(curator, colleague):
    colleague.edit(rename("wine", "Vino"), {"op": "add", "label": "Rosé", "parent": "wine"})
    curator.edit(rename("beer", "Ale"), {"op": "add", "label": "Port", "parent": "wine"}, base_revision=1)
    assert curator.parents("rose") == curator.parents("port") == {"wine"}


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        (rename("red", "Rosso"), rename("red", "Rouge")),
        (
            {"op": "move", "concept": "red", "to": "beer"},
            {"op": "move", "concept": "red", "from": "wine", "to": "drink"},
        ),
        ({"op": "remove", "concept": "stout"}, {"op": "add", "label": "Dry", "parent": "stout"}),
        ({"op": "merge", "concept": "stout", "into": "beer"}, rename("stout", "Porter")),
        (
            {"op": "add", "label": "Dry", "parent": "stout"},
            {"op": "remove", "concept": "beer", "branch": True},
        ),
        (rename("red", "Rosso"), {"op": "restore", "revision": 1}),
    ],
)
def test_the_later_edit_of_a_concept_is_told_who_changed_it(curator, colleague, theirs, mine):
    colleague.edit(theirs)
    assert f"revision 2 by {colleague.client.user.username}" in curator.refused(409, mine, base_revision=1)


def test_an_old_revision_reverts_around_later_edits_of_other_values(curator):
    curator.do("annotate", "stout", label="Porter", synonyms=["dark"])
    curator.do("annotate", "stout", synonyms=["dark", "black"], definition="Roasted.")
    curator.do("link", "stout", parent="red")
    curator.edit(revert(2))
    stout = curator.concepts["stout"]
    assert (stout.labels, stout.synonyms, stout.definitions) == (
        {"": "Stout"},
        {"": ["black"]},
        {"": "Roasted."},
    )
    assert set(stout.parents) == {"beer", "red"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (rename("red", "Rosso"), rename("red", "Rouge")),
        ({"op": "move", "concept": "red", "to": "beer"}, {"op": "move", "concept": "red", "to": "drink"}),
        ({"op": "add", "concept": "gin"}, {"op": "add", "concept": "sloe", "parent": "gin"}),
        ({"op": "add", "concept": "gin"}, rename("gin", "Genever")),
        ({"op": "move", "concept": "stout", "to": "wine"}, {"op": "remove", "concept": "beer"}),
        ({"op": "deprecate", "concept": "red"}, {"op": "deprecate", "concept": "red", "replaced_by": "wine"}),
        (rename("red", "Rosso"), revert(2)),
    ],
)
def test_a_revert_that_would_lose_later_work_names_it(curator, first, second):
    curator.edit(first)
    curator.edit(second)
    assert "last change is revision 3" in curator.refused(409, revert(2))


def test_a_revert_cannot_form_a_new_cycle(curator):
    curator.do("unlink", "stout", parent="beer")
    curator.do("link", "beer", parent="stout")
    assert "cycle" in curator.refused(400, revert(2))


def test_undo_and_redo_walk_through_ones_own_edits(curator, colleague):
    def step(direction):
        curator.edit(revert(curator.get("revisions/")[direction]["revision"]))
        return curator.concepts["wine"].labels[""]

    curator.edit(rename("wine", "Vino"))
    curator.edit(rename("wine", "Vin"))
    colleague.edit(rename("beer", "Ale"))
    assert [step(one) for one in ("undo", "undo", "redo", "redo", "undo")] == [
        "Vino",
        "Wine",
        "Vino",
        "Vin",
        "Vino",
    ]
    assert curator.get("revisions/")["revisions"][0]["message"] == "Undid revision 3: Renamed “Vino” to “Vin”"
    assert curator.concepts["beer"].labels == {"": "Ale"}
    curator.edit(rename("red", "Rosso"))
    assert curator.get("revisions/")["redo"] is None


def test_a_revision_keeps_its_author_message_and_diff(curator):
    curator.edit(rename("wine", "Vino"), message="Italian first")
    curator.edit(rename("beer", "Birra"))
    revision = curator.get("revisions/2/")
    assert (revision["author"], revision["message"]) == (curator.client.user.username, "Italian first")
    assert revision["changes"][0]["lines"] == [{"what": "Label", "from": "Wine", "to": "Vino"}]
    assert [one["revision"] for one in curator.get("revisions/", concept="wine")["revisions"]] == [2]


def at_once(ontology, *tasks):
    """Runs each task in a thread with its own connection, and gives its result or its error."""
    start, results = threading.Barrier(len(tasks)), [None] * len(tasks)

    def run(at, task):
        try:
            own = Ontology.objects.get(pk=ontology.pk)
            start.wait()
            results[at] = task(own)
        except Exception as error:
            results[at] = error
        finally:
            connection.close()

    threads = [threading.Thread(target=run, args=task) for task in enumerate(tasks)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


def committing(operation):
    return lambda ontology: commit(ontology, [operation], base_revision=1)[0].number


@pytest.mark.django_db(transaction=True)
def test_of_two_simultaneous_moves_that_form_a_cycle_one_lands(ontology):
    moves = [
        {"op": "move", "concept": one, "to": other} for one, other in (("wine", "stout"), ("beer", "red"))
    ]
    results = at_once(ontology, *map(committing, moves))
    results.remove(2)
    assert type(results[0]) is InputError
    assert "cycle" in str(results[0])


@pytest.mark.django_db(transaction=True)
def test_simultaneous_adds_all_land_and_one_of_two_renames_does(ontology):
    adds = [{"op": "add", "label": "New", "parent": "wine"}] * 5
    results = at_once(ontology, *map(committing, [*adds, rename("beer", "Ale"), rename("beer", "Lager")]))
    assert sorted(result for result in results if not isinstance(result, ConflictError)) == [2, 3, 4, 5, 6, 7]
    assert {"new", "new-2", "new-3", "new-4", "new-5"} <= set(document_at(ontology, 7)[0].concepts)


@pytest.mark.django_db(transaction=True)
def test_dry_runs_are_right_while_others_commit(ontology):
    def write(own):
        for number in range(15):
            commit(
                own,
                [
                    {"op": "add", "concept": f"n{number}"},
                    {"op": "move", "concept": "red", "to": f"n{number}"},
                ],
            )

    def read(own):
        return {len(plan(own, [{"op": "remove", "concept": "red"}]).changes) for _ in range(30)}

    assert at_once(ontology, write, read) == [None, {3}]
