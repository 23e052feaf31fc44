import pytest

from propagation.imports.jobs import import_table

FEEDBACK = b"""person,concept,action,time
ann,barbera,comment,2024-01-01
ann,barbera,bookmark,2024-03-01
ann,white,dislike,2024-03-01
ann,asti,view,2024-03-02
007,stout,like,2024-02-01
cat,alba,like,2024-02-01
dan,nebbiolo,like,2024-02-01
eve,red,like,2024-02-01
"""


@pytest.fixture
def ask(ontology, client_as):
    """Calls the API as a researcher, on the wine hierarchy with a little feedback."""
    import_table(ontology, "feedback.csv", FEEDBACK)
    researcher = client_as("researcher")

    def ask(path, status=200, client=researcher, **query):
        response = client.get(f"/api/v1/ontologies/{ontology.slug}/{path}/", query)
        assert response.status_code == status, response.content
        return response.json() if "json" in response["Content-Type"] else response.content.decode("utf-8-sig")

    return ask


@pytest.fixture
def interests(ask):
    return lambda **query: {row["concept"]: row["interest"] for row in ask("profile", **query)["interests"]}
