from hypothesis import given, settings
from hypothesis import strategies as st

UNTIDY = """id,parent,label,definition,deprecated,replaced_by
top,,Top,The top,,
a,top,Tea,,,
b,a,tea,Another,,
b,top,tea,Another,,
x,y,X,X,,
y,x,Y,Y,,
lone,,Lone,Alone,,
old,top,Old,,true,a
unused,top,Unused,,true,
child,old,,A child,,
"""


def found(bench, check):
    return bench.get("quality/", check=check)["findings"]


def test_each_fault_is_found_and_one_click_fixes_mend_it(bench_for):
    bench = bench_for(UNTIDY)
    checks = bench.get("quality/")["counts"]
    assert {check: [one["concept"] for one in found(bench, check)] for check in checks} == {
        "cycles": ["x"],
        "redundant_links": ["b"],
        "deprecated_in_use": ["old"],
        "orphans": ["lone"],
        "missing_labels": ["child"],
        "repeated_labels": ["b"],
        "missing_definitions": ["a"],
        "untouched": [],
        "overloaded": [],
    }
    assert found(bench, "missing_labels")[0]["fixes"][0]["url"].endswith("/editor/?concept=child&do=rename")
    for check in ("cycles", "redundant_links", "deprecated_in_use"):
        bench.edit(*found(bench, check)[0]["fixes"][0]["operations"])
        assert found(bench, check) == []
    assert bench.parents("b") == bench.parents("child") == {"a"}


def test_usage_finds_untouched_branches_and_overloaded_concepts(bench):
    rows = ["ann,alba"] * 60 + ["bob,nebbiolo", "bob,white"]
    bench.load("\n".join(["person,concept", *rows]))
    assert [one["concept"] for one in found(bench, "untouched")] == ["beer", "asti"]
    assert [one["concept"] for one in found(bench, "overloaded")] == ["alba"]
    bench.do("deprecate", "white")
    assert "1 event. With no replacement" in found(bench, "deprecated_in_use")[0]["detail"]


def test_findings_are_paged_and_only_curators_are_offered_fixes(bench, bench_for):
    page = bench.get("quality/", check="missing_definitions", offset=8, limit=5)
    assert (page["counts"]["missing_definitions"], len(page["findings"])) == (10, 2)
    researcher = bench_for(ontology=bench.ontology, role="researcher")
    assert b"Add a definition\xe2\x80\xa6" in bench.client.get("/o/wine/quality/").content
    assert b"Add a definition\xe2\x80\xa6" not in researcher.client.get("/o/wine/quality/").content


def ancestry(links):
    pairs = set(links)
    while more := {(a, d) for a, b in pairs for c, d in pairs if b == c} - pairs:
        pairs |= more
    return pairs


@settings(max_examples=25)
@given(st.sets(st.permutations("abcdef").map(lambda ids: tuple(ids[:2])), min_size=4, max_size=10))
def test_removing_all_redundant_links_keeps_every_ancestor(bench_for, links):
    bench = bench_for("id,parent\n" + "".join(f"{child},{parent}\n" for child, parent in sorted(links)))
    operations = [one["fixes"][0]["operations"][0] for one in found(bench, "redundant_links")]
    left = links - {(one["concept"], one["parent"]) for one in operations}
    assert ancestry(left) == ancestry(links)
    if all(child != parent for child, parent in ancestry(links)):
        assert all(ancestry(left - {link}) != ancestry(left) for link in left)
