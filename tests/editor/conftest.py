import pytest

from ontology_admin.editing import document_at


class Curator:
    """Edits through the API, as a script would."""

    def __init__(self, client, ontology):
        self.client, self.ontology = client, ontology
        self.address = f"/api/v1/ontologies/{ontology.slug}/"

    @property
    def revision(self):
        self.ontology.refresh_from_db()
        return self.ontology.revision

    @property
    def concepts(self):
        return document_at(self.ontology, self.revision)[0].concepts

    def parents(self, concept):
        return set(self.concepts[concept].parents)

    def send(self, *operations, **options):
        body = {"base_revision": self.revision, "operations": operations, **options}
        return self.client.post(f"{self.address}changes/", body)

    def edit(self, *operations, **options):
        response = self.send(*operations, **options)
        assert response.status_code == 200, response.content
        return response.json()

    def do(self, op, concept=None, **arguments):
        return self.edit({"op": op, **({"concept": concept} if concept else {}), **arguments})

    def refused(self, status, *operations, **options):
        """The message, once it is clear that nothing changed."""
        before = self.revision, self.concepts
        response = self.send(*operations, **options)
        assert response.status_code == status, response.content
        assert (self.revision, self.concepts) == before
        return response.json()["detail"]

    def get(self, address, **query):
        response = self.client.get(self.address + address, query)
        assert response.status_code == 200, response.content
        return response.json()


@pytest.fixture
def curator(client_as, ontology):
    return Curator(client_as("curator"), ontology)


@pytest.fixture
def colleague(client_as, ontology):
    return Curator(client_as("curator"), ontology)


@pytest.fixture
def curator_of(client_as, make_ontology):
    def make(content, name):
        made = make_ontology(content.encode() if isinstance(content, str) else content, name)
        return Curator(client_as("curator", made), made)

    return make
