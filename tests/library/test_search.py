import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from propagation.imports import add_feedback, add_items
from propagation.models import Batch
from recommender.library import search_items, searching

API = "/api/v1/ontologies/wine/library"


def found(ontology, query, **options):
    return [hit.item.ident for hit in search_items(ontology, query, **options).hits]


def test_query_forms(stocked):
    expected = {
        "CHERRY": {"alba"},
        "the oak of barley": {"stout"},
        "tar roses": {"barolo", "glass"},
        '"tar and roses"': {"barolo"},
        "oak -barley -tar": {"alba", "oak"},
        "bar* oak -barrel": {"alba", "barolo", "stout"},
        "barrel rose": {"oak"},
        "barrel ROSÉ": {"oak"},
        "impe": {"stout"},
        "title:oak": set(),
        "-oak": set(),
        "!!!": set(),
    }
    assert {query: set(found(stocked, query)) for query in expected} == expected


@pytest.mark.parametrize("scored", [1, 100])
def test_a_title_outranks_a_text_and_pages_hold_each_match_once(stocked, monkeypatch, scored):
    monkeypatch.setattr(searching, "SCORED", scored)
    pages = [found(stocked, "oak", limit=1, offset=offset) for offset in range(5)]
    assert pages[0] == ["oak"]
    assert sorted(ident for page in pages for ident in page) == ["alba", "barolo", "oak", "stout"]


def test_no_query_breaks_the_index(stocked):
    pieces = st.sampled_from(
        [*"\"'*()-+^:{}\\&|!<>,\0 ", "oak", " NOT ", " NEAR", " OR ", "²", "İ", "\ud800"]
    )

    @settings(max_examples=120)
    @given(st.lists(pieces | st.text(max_size=2), max_size=10).map("".join))
    @example('oak" OR "glass')
    def check(query):
        assert len(found(stocked, f"cherries {query}")) <= 1

    check()


def test_a_topic_includes_descendants_and_merged_concepts(stocked, client_as):
    assert set(found(stocked, "oak", topic="Red wine")) == {"alba", "barolo"}
    assert found(stocked, "", untagged=True) == ["glass"]
    merge = {"base_revision": 1, "operations": [{"op": "merge", "concept": "stout", "into": "asti"}]}
    client_as("curator").post("/api/v1/ontologies/wine/changes/", merge, format="json")
    stocked.refresh_from_db()
    assert set(found(stocked, "oak", topic="barbera")) == {"alba", "stout"}
    assert found(stocked, "", topic="asti") == ["stout"]
    assert search_items(stocked, "", topic="stout").hits[0].topics[0].concept == "asti"


def test_search_follows_updates_and_sees_no_other_ontology_or_unpublished_import(stocked, make_ontology):
    add_items(make_ontology(), [{"item": "foreign", "text": "barley"}])
    hidden = Batch.objects.create(ontology=stocked, state=Batch.State.IMPORTING)
    stocked.items.create(batch=hidden, ident="hidden", text="barley")
    assert found(stocked, "barley") == ["stout"]
    add_items(stocked, [{"item": "stout", "text": "Coffee"}])
    assert (found(stocked, "barley"), found(stocked, "coffee")) == ([], ["stout"])


def test_reranking_follows_a_profile_and_needs_the_right_to_see_people(stocked, client_as):
    add_feedback(stocked, [{"person": "p1", "concept": "stout", "action": "like"}])
    address = f"{API}/search/?q=oak&person=p1"
    answer = client_as("researcher").get(address).json()
    assert (answer["total"], answer["items"][0]["item"]) == (4, "stout")
    curator = client_as("curator")
    assert curator.get(address).status_code == 403
    assert curator.get("/o/wine/library/?person=p1").status_code == 403
    assert client_as("participant").get(f"{API}/search/").status_code == 403


def test_pages_mark_matches_count_topics_and_keep_text_as_text(stocked, client_as, make_ontology):
    text = "filler " * 90 + "<script>quince</script>"
    add_items(stocked, [{"item": "x", "concept": "asti", "text": text, "url": "javascript:alert(1)"}])
    client, key = client_as("curator"), stocked.items.get(ident="x").pk
    assert "&lt;script&gt;<mark>quince</mark>" in client.get("/o/wine/library/?q=quinces").text
    facets = client.get("/o/wine/library/?q=oak").context["narrower"]
    assert [(facet["concept"], facet["count"]) for facet in facets] == [("wine", 3), ("beer", 1)]
    page = client.get(f"/o/wine/library/items/{key}/").text
    assert "Drink › Wine › Red wine › Barbera" in page
    assert 'href="javascript' not in page
    assert client.get(f"{API}/items/{key}/").json()["text"] == text
    other = make_ontology()
    assert client_as("admin", other).get(f"/o/{other.slug}/library/items/{key}/").status_code == 404
