import pytest
from django.core.files.storage import default_storage
from hypothesis import given, settings
from hypothesis import strategies as st

from ontology_admin.formats import read_ontology
from tests.conftest import WINE

OLD = WINE.decode()


def obo(*terms, version="1"):
    stanzas = (f"[Term]\nid: T:{term.replace('; ', chr(10))}\n" for term in terms)
    return f"format-version: 1.2\ndata-version: {version}\n\n" + "\n".join(stanzas)


FIRST = obo("0; name: Top", *(f"{n}; name: Term {n}; is_a: T:0" for n in range(1, 8)))
SECOND = obo(
    "0; name: Top",
    "1; name: One; is_a: T:0; alt_id: T:4; alt_id: T:7",
    "2; name: Term 2; is_a: T:1",
    "3; name: Term 3; is_obsolete: true; replaced_by: T:2",
    "6; name: Term 6; is_a: T:0; comment: Only in the second",
    "7; name: Term 7; is_obsolete: true",
    "8; name: Eight; is_a: T:2",
    version="2",
)


def test_a_release_is_one_revision_and_feedback_follows(bench_for):
    bench, fresh = bench_for(FIRST), bench_for(SECOND)
    bench.load("person,concept\nann,T:3\nann,T:4\nann,T:5\nann,T:7\n")
    fresh.load("person,concept\nann,T:2\nann,T:1\nann,T:1\n")
    before, review = bench.profile("ann"), bench.upload(SECOND)
    assert {kind: [one["concept"] for one in rows] for kind, rows in review["changes"].items()} == {
        "added": ["T:8"],
        "removed": ["T:5"],
        "merged": ["T:4"],
        "obsoleted": ["T:3", "T:7"],
        "moved": ["T:2"],
        "renamed": ["T:1"],
        "other": ["T:1"],
    }
    assert bench.post("impact/", {"release": review["release"]})["changed"] == 1
    assert (review["conflicts"], bench.revision) == ([], 1)

    assert bench.apply(review)["revision"] == 2
    assert bench.profile("ann") == pytest.approx(fresh.profile("ann"))
    assert bench.get("releases/")["releases"] == []
    bench.do("revert", revision=2)
    assert bench.profile("ann") == pytest.approx(before)


def test_exports_use_the_sources_in_force(bench_for):
    bench = bench_for(FIRST)
    first = bench.export("obo")
    bench.apply(bench.upload(SECOND))
    second = bench.export("obo")
    assert b"Only in the second" in second
    for op, revision, expected in [
        ("revert", 2, first),
        ("revert", 3, second),
        ("restore", 1, first),
        ("revert", 5, second),
    ]:
        bench.do(op, revision=revision)
        assert bench.export("obo") == expected
    assert [bench.export("obo", revision=number) for number in (1, 2, 3)] == [first, second, first]


def summary(bench):
    return {
        key: (*record.labels.values(), *sorted(record.parents), *["deprecated"] * record.deprecated)
        for key, record in bench.concepts.items()
    }


CONFLICTS = {
    "label": (
        {"op": "rename", "concept": "stout", "label": "Ours"},
        OLD.replace("Stout", "Theirs"),
        *("stout", ("Ours", "beer"), ("Theirs", "beer")),
    ),
    "parents": (
        {"op": "move", "concept": "stout", "to": "red"},
        OLD.replace("stout,beer", "stout,white"),
        *("stout", ("Stout", "red"), ("Stout", "white")),
    ),
    "dropped": (
        {"op": "add", "concept": "dry", "label": "Dry", "parent": "stout"},
        OLD.replace("stout,beer,Stout\n", ""),
        *("dry", ("Dry", "stout"), ("Dry", "beer")),
    ),
    "gone": (
        {"op": "remove", "concept": "stout"},
        OLD.replace("Stout", "Theirs"),
        *("stout", None, ("Theirs", "beer")),
    ),
    "id": (
        {"op": "add", "concept": "new", "label": "Ours", "parent": "red"},
        OLD + "new,beer,Theirs\n",
        *("new", ("Ours", "red"), ("Theirs", "beer")),
    ),
    "cycle": (
        {"op": "move", "concept": "red", "to": "white"},
        OLD.replace("white,wine", "white,red"),
        *("white", ("White wine", "wine"), ("White wine", "red")),
    ),
    "obsolete": (
        {"op": "rename", "concept": "stout", "label": "Ours"},
        OLD.replace("label", "label,deprecated").replace("Stout", "Stout,true"),
        *("stout", ("Ours", "beer"), ("Stout", "beer", "deprecated")),
    ),
}


@pytest.mark.parametrize("side", ["local", "release"])
@pytest.mark.parametrize("topic", CONFLICTS)
def test_a_conflict_needs_a_choice(bench, topic, side):
    operation, release, concept, ours, theirs = CONFLICTS[topic]
    bench.edit(operation, {"op": "rename", "concept": "asti", "label": "Untouched by the release"})
    review = bench.upload(release)
    [conflict] = review["conflicts"]
    assert conflict["id"].startswith(topic)
    assert "without a choice" in bench.post(f"releases/{review['release']}/", {}, 409)["detail"]

    bench.apply(review, choices={conflict["id"]: side})
    assert summary(bench).get(concept) == (ours if side == "local" else theirs)
    assert summary(bench)["asti"][0] == "Untouched by the release"
    assert bench.get("quality/")["counts"]["cycles"] == 0


def test_edits_to_other_values_and_edits_after_the_upload_are_kept(bench):
    review = bench.upload(OLD.replace("stout,beer", "stout,drink") + "roero,nebbiolo,Roero\n")
    bench.edit({"op": "rename", "concept": "stout", "label": "Ours"}, {"op": "remove", "concept": "nebbiolo"})
    bench.apply(review)
    assert (summary(bench)["stout"], summary(bench)["roero"]) == (("Ours", "drink"), ("Roero", "red"))


def test_a_release_cannot_take_a_surface_away(bench):
    bench.add_context("Pub", {"stout": 0})
    review = bench.upload(OLD.replace("stout,beer,Stout\n", ""))
    assert "“Pub”" in bench.post("impact/", {"release": review["release"]}, 400)["detail"]
    assert "“Pub”" in bench.finish(bench.post(f"releases/{review['release']}/", {}, 202), "failed")
    assert (bench.revision, bench.ontology.sources.count(), len(bench.get("releases/")["releases"])) == (
        1,
        1,
        1,
    )


def test_a_missing_import_joins_the_sources(bench_for, django_capture_on_commit_callbacks):
    head = "@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix : <http://example.org/> ."
    bench = bench_for(f"{head} :wine a owl:Ontology ; owl:imports :food . :Wine a owl:Class .", "wine.ttl")
    bench.apply(bench.upload(f"{head} :Fish a owl:Class .", "food.ttl", add=True))
    assert set(bench.concepts) == {"http://example.org/Wine", "http://example.org/Fish"}
    assert bench.get("")["report"]["missing_imports"] == []

    review = bench.upload(f"{head} :Meat a owl:Class .", "food.ttl")
    assert (review["keeps"], review["replaces"]) == (["wine.ttl"], ["food.ttl"])
    with django_capture_on_commit_callbacks(execute=True):
        bench.do("revert", revision=2)
    assert bench.get("")["report"]["missing_imports"] == ["http://example.org/food"]
    assert "Upload them again" in bench.post(f"releases/{review['release']}/", {}, 409)["detail"]


def test_bad_and_discarded_uploads_leave_no_files(bench):
    assert "is empty" in bench.finish(bench.start_upload(" "), "failed")
    address = f"{bench.address}releases/{bench.upload(OLD)['release']}/"
    assert [bench.client.delete(address).status_code for _ in range(2)] == [204, 404]
    folders = [default_storage.listdir(f"{bench.ontology.uid}/{name}")[1] for name in ("sources", "releases")]
    assert list(map(len, folders)) == [1, 0]


def test_releases_stay_within_their_ontology_and_role(bench, bench_for):
    release = bench.upload(OLD)["release"]
    bench_for(OLD).post(f"releases/{release}/", {}, 404)
    bench_for(ontology=bench.ontology, role="researcher").post(f"releases/{release}/", {}, 403)


ids = st.sampled_from("abcdefg")
versions = st.dictionaries(ids, st.tuples(st.none() | ids, st.sampled_from("XY")), min_size=3).map(
    lambda rows: (
        "id,parent,label\n" + "".join(f"{key},{up or ''},{key}{text}\n" for key, (up, text) in rows.items())
    )
)
edits = st.one_of(
    st.fixed_dictionaries({"op": st.just("move"), "concept": ids, "to": ids}),
    st.fixed_dictionaries({"op": st.just("merge"), "concept": ids, "into": ids}),
    st.fixed_dictionaries({"op": st.just("remove"), "concept": ids}),
    st.fixed_dictionaries({"op": st.just("add"), "concept": ids, "label": st.just("Ours"), "parent": ids}),
)


@settings(max_examples=25)
@given(versions, versions, st.lists(edits, max_size=5), st.sampled_from(["local", "release"]))
def test_any_release_applies_soundly_and_can_be_undone(bench_for, old, new, operations, side):
    bench = bench_for(old)
    for operation in operations:
        bench.send(operation)
    before, was_edited = bench.concepts, bench.revision > 1
    applied = bench.apply(bench.upload(new), otherwise=side)
    after = bench.concepts
    assert all(record.parents.keys() <= after.keys() - {key} for key, record in after.items())
    if not was_edited:
        assert after == read_ontology([("new", new.encode())]).concepts
    assert bench.apply(bench.upload(new))["changed"] == 0
    bench.do("revert", revision=applied["revision"])
    assert bench.concepts == before


def test_a_release_is_not_reverted_amid_other_operations(bench_for):
    bench = bench_for(FIRST)
    revision = bench.apply(bench.upload(SECOND))["revision"]
    operations = [{"op": "revert", "revision": revision}, {"op": "rename", "concept": "T:0", "label": "All"}]
    refusal = bench.post("changes/", {"base_revision": revision, "operations": operations}, 400)
    assert "on its own" in refusal["detail"]
