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
