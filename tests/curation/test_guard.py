import pytest


@pytest.mark.parametrize(
    "operation",
    [
        {"op": "remove", "concept": "red"},
        {"op": "remove", "concept": "wine", "branch": True},
        {"op": "deprecate", "concept": "red"},
    ],
)
@pytest.mark.parametrize("dry_run", [False, True])
def test_a_surface_concept_cannot_be_taken_away(bench, operation, dry_run):
    bench.add_context("Cellar", {"red": 0})
    assert "“Red wine” is on the surface of the context “Cellar”" in bench.refused(
        400, operation, dry_run=dry_run
    )


def test_the_surface_role_follows_a_merge_and_stays_guarded(bench):
    bench.load("person,concept\nann,alba\n")
    bench.add_context("Cellar", {"red": 0})
    bench.do("merge", "red", into="white")
    assert set(bench.profile("ann", context="Cellar")) == {"white", "barbera", "nebbiolo", "alba", "asti"}
    assert "“White wine” is on the surface" in bench.refused(400, {"op": "remove", "concept": "white"})


def test_undoing_the_addition_of_a_surface_concept_is_refused(bench):
    added = bench.do("add", "cider", label="Cider", parent="drink")
    bench.add_context("Orchard", {"cider": 0})
    assert "Orchard" in bench.refused(400, {"op": "revert", "revision": added["revision"]})
    assert "Orchard" in bench.refused(400, {"op": "restore", "revision": 1})


def test_surface_concepts_merge_only_if_their_specificities_agree(bench):
    bench.add_context("Bar", {"red": 1, "white": 1, "beer": 0})
    assert "“Bar” gives them the specificities" in bench.refused(
        400, {"op": "merge", "concept": "beer", "into": "red"}
    )
    assert "“Bar”" in bench.refused(400, {"op": "deprecate", "concept": "beer", "replaced_by": "red"})
    bench.do("merge", "white", into="red")


def test_everything_else_can_go(bench):
    bench.load("person,concept\n" + "".join(f"p{n},alba\n" for n in range(6)))
    removal = {"op": "remove", "concept": "drink", "branch": True}
    assert bench.edit(removal, dry_run=True)["impact"]["changed"] == 6
    bench.edit(removal)
    assert bench.profile("p0") == {}
    assert not any(bench.get("quality/")["counts"].values())
