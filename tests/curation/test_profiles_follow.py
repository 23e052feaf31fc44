"""After any edits, profiles are those of an installation that has only ever known the edited ontology."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.conftest import WINE

CONCEPTS = ["drink", "wine", "beer", "stout", "red", "white", "barbera", "nebbiolo", "alba", "asti"]
ITEMS = "item,concept,title\ni1,alba,One\ni1,asti,One\ni2,stout,Two\ni2,red,Two\ni1,,One\ni2,,Two\n"
EVENTS = "person,concept,item,action,rating,time\n" + "".join(
    f"{row},2024-01-{day:02}\n"
    for day, row in enumerate(
        [
            *(f"ann,{concept},,like," for concept in CONCEPTS),
            *("ann,alba,,buy,", "ann,,i1,view,", "ann,beer,,dislike,", "bob,,i1,buy,", "bob,,i2,,2"),
            *(f"bob,{concept},,,{1 + at % 5}" for at, concept in enumerate(CONCEPTS)),
        ],
        1,
    )
)
SURFACE = {"wine": 1, "beer": 0}

concepts = st.sampled_from([*CONCEPTS, "new"])


def operation(op, **arguments):
    return st.fixed_dictionaries({"op": st.just(op), **arguments})


operations = st.one_of(
    operation("merge", concept=concepts, into=concepts),
    operation("move", concept=concepts, to=concepts | st.none()),
    operation("link", concept=concepts, parent=concepts),
    operation("remove", concept=concepts, branch=st.booleans()),
    operation("deprecate", concept=concepts, replaced_by=concepts | st.none()),
    operation("undeprecate", concept=concepts),
    operation("add", concept=st.just("new"), label=st.just("New"), parent=concepts),
    operation("revert", revision=st.integers(2, 6)),
    operation("restore", revision=st.integers(1, 4)),
)


def furnish(bench):
    bench.load(ITEMS)
    bench.load(EVENTS + "ann,,i2,view,,2024-02-01\nbob,,i2,view,,2024-02-01\n")
    bench.add_context("cellar", SURFACE)
    return bench


def profiles(bench):
    return {
        (person, context, model, concept): interest
        for person in ("ann", "bob")
        for context in ("default", "cellar")
        for model in ("anisotropic", "decay")
        for concept, interest in bench.profile(person, context=context, model=model).items()
    }


@settings(max_examples=12)
@given(
    edits=st.lists(operations, min_size=4, max_size=12), as_format=st.sampled_from(["csv", "turtle", "obo"])
)
@example(
    edits=[
        {"op": "merge", "concept": "wine", "into": "red"},
        {"op": "merge", "concept": "alba", "into": "asti"},
        {"op": "deprecate", "concept": "asti", "replaced_by": "white"},
        {"op": "remove", "concept": "stout"},
    ],
    as_format="csv",
)
def test_profiles_equal_those_of_a_fresh_installation(bench_for, edits, as_format):
    edited = furnish(bench_for(WINE))
    original = profiles(edited)
    for edit in edits:
        assert edited.send(edit).status_code in (200, 400, 409)
        edited.profile("ann", context="cellar")  # whatever is cached now must not outlive the next edit
    fresh = furnish(bench_for(edited.export(as_format)))
    assert profiles(edited) == pytest.approx(profiles(fresh), abs=1e-12)

    edited.do("restore", revision=1)
    assert profiles(edited) == pytest.approx(original, abs=1e-12)
