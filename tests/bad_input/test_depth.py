"""The limits on depth and links hold for files and edits, and leave a deeper ontology usable."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import limits
from core.errors import InputError
from ontology_admin.editing import commit
from ontology_admin.editing.planning import Replacement
from ontology_admin.formats import ConceptRecord, read_ontology, write_ontology
from ontology_admin.formats.extent import depth_of
from ontology_admin.snapshot import snapshot_of
from tests.bad_input.hostile import many
from tests.conftest import WINE
from tests.formats.samples import files, read


def add(concept, parent):
    return {"op": "add", "concept": concept, "label": concept, "parent": parent}


@given(st.sets(st.tuples(st.integers(0, 9), st.integers(0, 9)).filter(lambda link: link[0] > link[1])))
def test_depth_is_the_longest_path(links):
    levels = [0] * 10
    for child, parent in sorted(links):
        levels[child] = max(levels[child], levels[parent] + 1)
    assert depth_of(np.array(list(links), int).reshape(-1, 2), np.arange(10)) == max(levels)


def test_a_long_cycle_is_one_level():
    size = 2 * limits.DEPTH
    assert len(read(f"id,parent\nc0,c{size}\n" + many("c#,c^\n", size)).concepts) == size + 1


def test_an_edit_may_reach_the_limit_but_not_pass_it(ontology, monkeypatch):
    monkeypatch.setattr(limits, "DEPTH", 5)
    commit(ontology, [add("fifth", "alba")])
    for edit in (
        [add("sixth", "fifth")],
        [{"op": "link", "concept": "wine", "parent": "beer"}],
        Replacement([ConceptRecord("sixth", parents={"fifth": "asserted"})]),
    ):
        with pytest.raises(InputError, match="deeper than the limit of 5"):
            commit(ontology, edit)
    assert ontology.revision == 2


def test_an_edit_may_not_pass_the_limit_on_links(ontology, monkeypatch):
    monkeypatch.setattr(limits, "LINKS", 9)
    with pytest.raises(InputError, match="limit of 9 links"):
        commit(ontology, [add("ale", "beer")])


def test_an_ontology_stored_under_a_higher_limit_stays_usable(ontology, monkeypatch):
    monkeypatch.setattr(limits, "DEPTH", 2)
    with pytest.raises(InputError, match="deeper"):
        read(WINE)
    assert write_ontology(read_ontology(files(WINE), stored=True), "turtle", files(WINE)).content
    commit(ontology, [add("nizza", "barbera")])
    flattening, _ = commit(ontology, [{"op": "remove", "concept": "red"}])
    commit(ontology, [{"op": "revert", "revision": flattening.number}])
    assert "nizza" in snapshot_of(ontology).index
    with pytest.raises(InputError, match="deeper"):
        commit(ontology, [add("deeper", "nizza")])
