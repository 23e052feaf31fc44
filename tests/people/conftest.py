import pytest

from propagation.imports.jobs import import_table


@pytest.fixture
def load(ontology):
    """Imports a table given as lines."""

    def run(*lines, into=ontology):
        batch = import_table(into, "table.csv", "\n".join(lines).encode())
        assert not batch.rejected, batch.report
        into.refresh_from_db()
        return batch

    return run


@pytest.fixture
def drinkers(load):
    """Twelve people who alternate between Barbera and stout. Some act once and some forty times."""
    rows = [
        f"p{n},{'stout' if n % 2 else 'alba'},like,{1 + 39 * (n % 3 == 0)},2024-01-{n + 1:02}"
        for n in range(12)
    ]
    load("person,concept,action,value,time", *rows)
    load("person,town", *(f"p{n},{'Alba' if n < 10 else 'Zürich'}" for n in range(12)))


@pytest.fixture
def researcher(client_as):
    return client_as("researcher")


@pytest.fixture
def ask(researcher):
    def get(path, slug="wine", **query):
        response = researcher.get(f"/api/v1/ontologies/{slug}/{path}/", query)
        assert response.status_code == 200, response.content
        return response.content.decode() if "as" in query else response.json()

    return get
