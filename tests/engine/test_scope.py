import math
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import floyd_warshall

from core.errors import InputError
from ontology_admin.formats.records import ConceptRecord
from propagation.engine import CHOICES, TOP, Hierarchy, Scope
from tests.engine import brute
from tests.engine.cases import Case, for_all

CS = st.sampled_from([None, 1, 1.5, 3])


@for_all(200)
def test_structure_equals_brute_force(seed):
    case = Case(seed)
    scope, world = case.scope, case.world
    assert case.hierarchy.target.tolist() == [world.target(n) for n in range(case.size)]
    assert set(np.flatnonzero(scope.relevant)) == world.relevant
    assert set(scope.islands) == world.islands
    assert scope.deepest == world.deepest
    for n in range(case.size):
        if n not in world.relevant:
            assert (scope.level[n], len(scope.children(n)), len(scope.branch(n))) == (-1, 0, 0)
            continue
        node = world.node[n]
        children = sorted(m for m in world.relevant if node in world.parents[world.node[m]])
        assert (scope.level[n], scope.specificity[n]) == (world.level(node), world.specificity(node))
        assert scope.parents(n).tolist() == sorted(m for parent in world.parents[node] for m in parent)
        assert scope.children(n).tolist() == children
        assert (scope.child_count[n], scope.is_leaf[n]) == (len(children), not children)
        assert scope.leaf_count[n] == (scope.leaf_count[children].sum() or 1)
        assert scope.is_surface[n] == (node in world.surface)
        assert (n in scope.tops) == (not len(scope.parents(n)))
        assert scope.branch(n).tolist() == sorted(world.branch(n))


@for_all(100)
def test_branch_summaries_count_each_descendant_once(seed):
    case = Case(seed)
    values = np.random.default_rng(seed).normal(size=case.size)
    means = case.scope.branch_mean(values, range(case.size))
    peaks, origins = case.scope.branch_peak(values)
    for n in case.world.relevant:
        branch = list(case.world.branch(n))
        assert means[n] == pytest.approx(values[branch].mean())
        assert origins[n] == max(branch, key=lambda m: abs(values[m]))
        assert peaks[n] == values[origins[n]]
    assert not means[~case.scope.relevant].any()
    assert not peaks[~case.scope.relevant].any()


@for_all(120, c=CS, direction=st.sampled_from(CHOICES["direction"]))
def test_distances_and_paths_equal_brute_force(seed, c, direction):
    case = Case(seed)
    scope, world, everything = case.scope, case.world, range(case.size)
    expected = np.full((case.size, case.size), math.inf)
    for a, b in product(world.relevant, repeat=2):
        expected[a, b] = world.distance(world.node[a], world.node[b], c, direction)
        path = scope.path(a, b, c, direction)
        nodes = [brute.TOP if n == TOP else world.node[n] for n in path]
        steps = [(x, y) for x, y in pairwise(nodes) if x != y]
        assert all(x in world.parents[y] or y in world.parents[x] for x, y in steps)
        length = sum(world.length(x if x in world.parents[y] else y, c) for x, y in steps)
        assert (length if path else math.inf) == pytest.approx(expected[a, b])
    assert_allclose(scope.distances(everything, everything, c, direction), expected)
    assert_allclose(scope.distances(everything, [0], c, direction), expected[:, :1])
    shortest, bound = scope.distance_range(c)
    finite = expected[(expected > 0) & (expected < math.inf)]
    assert ((finite >= shortest * 0.999) & (finite <= bound * 1.001)).all()


@for_all(30, c=CS)
def test_distances_on_trees_equal_floyd_warshall(seed, c):
    case = Case(seed, size=70, tree=True)
    lengths = np.zeros((70, 70))
    for child, parent in case.links:
        lengths[child, parent] = case.scope.link_length(parent, c)
    assert_allclose(case.scope.distances(range(70), range(70), c), floyd_warshall(lengths, directed=False))


def test_crossing_distance_is_the_shortest_way_between_two_children_of_a_surface_concept():
    parents = {"Wine": [], "Beer": [], "Red": ["Wine"], "White": ["Wine"], "Ale": ["Beer"]}
    hierarchy = Hierarchy.from_parents(parents)
    assert Scope(hierarchy).crossing_distance(3) == 2
    assert Scope(hierarchy, {0: 1, 1: 4}).crossing_distance(3) == pytest.approx(2 / 3)
    assert Scope(hierarchy, {1: 0}).crossing_distance(3) is None


def test_records_bring_equivalents_and_replacements():
    hierarchy = Hierarchy.from_records(
        [
            ConceptRecord("a"),
            ConceptRecord("old", parents={"a": "asserted"}, deprecated=True, replaced_by="b"),
            ConceptRecord("b", parents={"old": "asserted"}),
            ConceptRecord("c", equivalents=["b"]),
        ]
    )
    assert hierarchy.target.tolist() == [0, 2, 2, 3]
    assert Scope(hierarchy).children(0).tolist() == [2, 3]


def test_equivalent_surface_concepts_must_agree_but_a_merged_one_yields():
    with pytest.raises(InputError, match="“a” and “b” are equivalent"):
        Scope(Hierarchy(["a", "b"], [], equivalents=[(0, 1)]), {0: 1, 1: 2})
    merged = Hierarchy(["a", "b"], [], removed=[True, False], successor=[1, -1])
    assert Scope(merged, {0: 1, 1: 2}).specificity[1] == 2


@pytest.mark.parametrize("surface", [{0: 11}, {0: 0.5}, {0: math.nan}, {1: 0}, {-1: 0}])
def test_a_bad_surface_is_refused(surface):
    with pytest.raises(InputError):
        Scope(Hierarchy(["a"], []), surface)


@pytest.mark.parametrize("links", [[(0, 1)], [(-1, 0)]])
def test_a_link_to_nothing_is_refused(links):
    with pytest.raises(InputError, match="not a concept"):
        Hierarchy(["a"], links)
