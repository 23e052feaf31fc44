from ontology_admin.editor.tree import PAGE_SIZE


def read(client, ontology, address="tree/", **query):
    response = client.get(f"/api/v1/ontologies/{ontology.slug}/{address}", query)
    assert response.status_code == 200, response.content
    return response.json()


def labels(answer):
    return [node["label"] for node in answer["concepts"]]


def test_children_come_by_label_with_their_own_counts(client_as, ontology):
    client = client_as("researcher")
    assert labels(read(client, ontology)) == ["Drink"]
    children = read(client, ontology, parent="Drink")["concepts"]
    assert [(node["concept"], node["children"]) for node in children] == [("beer", 1), ("wine", 2)]


def test_participants_and_outsiders_cannot_read_the_tree(client_as):
    assert client_as("participant").get("/api/v1/ontologies/wine/tree/").status_code == 403
    assert client_as(None).get("/api/v1/ontologies/wine/tree/").status_code == 404


def test_a_long_branch_comes_in_pages_that_can_be_found_by_concept(client_as, make_ontology):
    rows = "".join(f"c{number:04},top,Child {number:04}\n" for number in range(1000))
    wide = make_ontology(f"id,parent,label\ntop,,Top\n{rows}".encode(), "wide.csv")
    client = client_as("curator", wide)
    second = read(client, wide, parent="top", page=1)
    assert (second["total"], labels(second)[0], len(labels(second))) == (1000, "Child 0200", PAGE_SIZE)
    wanted = {"branches": [{"parent": "top", "pages": [], "including": ["c0950"]}]}
    [branch] = client.post("/api/v1/ontologies/wide/tree/", wanted).json()["branches"]
    assert [node["position"] for node in branch["concepts"]] == list(range(800, 1000))


def test_a_cycle_without_a_root_is_still_reachable(client_as, make_ontology):
    ring = make_ontology(b"id,parent\na,c\nb,a\nc,b\nleaf,c\n", "ring.csv")
    client = client_as("curator", ring)
    assert labels(read(client, ring)) == ["a"]
    assert read(client, ring, "tree/path/", concept="leaf")["path"] == ["a", "b", "c", "leaf"]


def test_labels_and_their_order_follow_the_chosen_language(curator):
    curator.do("rename", "wine", label="Vinho", language="pt")
    curator.do("rename", "beer", label="Zurrapa", language="pt")
    assert labels(curator.get("tree/", parent="drink", language="pt-BR")) == ["Vinho", "Zurrapa"]
    assert labels(curator.get("tree/", parent="drink", language="fi")) == ["Beer", "Wine"]


def test_deprecated_leaves_are_listed_on_request_and_removed_concepts_never(curator):
    curator.edit({"op": "deprecate", "concept": "white"}, {"op": "deprecate", "concept": "red"})
    curator.do("remove", "beer")
    assert labels(curator.get("tree/")) == ["Drink"]
    assert labels(curator.get("tree/", parent="wine")) == ["Red wine"]
    assert labels(curator.get("tree/", parent="wine", deprecated=True)) == ["Red wine", "White wine"]


def test_search_ranks_whole_names_first_and_says_what_matched(curator):
    curator.do("annotate", "stout", synonyms=["Barley wíne"])
    found = curator.get("tree/search/", q="WINE")
    assert labels(found) == ["Wine", "Stout", "Red wine", "White wine"]
    assert [node["matched"] for node in found["concepts"]] == ["", "Barley wíne", "", ""]
    assert labels(curator.get("tree/search/", q="asti barb")) == ["Barbera d'Asti"]


def test_a_concept_lists_all_its_paths_and_stops_when_they_explode(curator, curator_of):
    curator.do("link", "barbera", parent="beer")
    paths = curator.get("concept/", concept="barbera")["paths"]
    assert paths == [["drink", "beer", "barbera"], ["drink", "wine", "red", "barbera"]]
    rows = [f"{low}{level},{high}{level - 1}" for level in range(1, 40) for low in "ab" for high in "ab"]
    ladder = curator_of("\n".join(["id,parent", *rows]), "ladder.csv").get("concept/", concept="a39")
    assert (len(ladder["paths"]), ladder["all_paths"]) == (200, False)


def test_a_chain_2000_deep_can_be_read_checked_and_removed(curator_of):
    rows = [f"c{level},c{level - 1}" for level in range(1, 2000)]
    curator = curator_of("\n".join(["id,parent", "c0,", *rows]), "chain.csv")
    assert len(curator.get("concept/", concept="c1999")["paths"][0]) == 2000
    assert "…" in curator.refused(400, {"op": "link", "concept": "c0", "parent": "c1999"})
    assert curator.do("remove", "c1", branch=True)["counts"] == {"removed": 1999}


def test_a_researcher_gets_the_pages_without_the_means_to_edit(client_as):
    for address in ("/o/wine/editor/", "/o/wine/history/"):
        assert b'id="undo"' in client_as("curator").get(address).content
        page = client_as("researcher").get(address)
        assert (page.status_code, b'id="undo"' in page.content) == (200, False)
