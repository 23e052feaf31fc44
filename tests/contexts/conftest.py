import pytest

from ontology_admin.models import Ontology
from propagation.imports.jobs import import_table

PEOPLE = "person,team\n" + "".join(f"p{n},{'red' if n < 6 else 'small'}\n" for n in range(8))
EVENTS = (
    "person,concept,action,time\n"
    + "".join(f"p{n},alba,like,2025-03-0{n + 1}\np{n},white,view,2025-03-01\n" for n in range(6))
    + "p6,stout,buy,2025-03-09\np6,wine,like,2025-03-09\np6,asti,sniff,2025-03-09\n"
)


@pytest.fixture
def add_table(ontology):
    def add(text):
        return import_table(Ontology.objects.get(pk=ontology.pk), "table.csv", text.encode())

    return add


@pytest.fixture
def people(add_table):
    """p0 to p5 like Barbera d'Alba, p6 buys stout, and p7 has done nothing."""
    return [add_table(PEOPLE), add_table(EVENTS)]


@pytest.fixture
def api(ontology):
    return f"/api/v1/ontologies/{ontology.slug}/"


@pytest.fixture
def admin(client_as):
    return client_as("admin")


@pytest.fixture
def edit_concept(ontology):
    """Changes one concept's row as a new revision."""

    def edit(ident, *, structural=True, **fields):
        ontology.refresh_from_db()
        ontology.revision += 1
        ontology.structure_version += structural
        ontology.save()
        assert ontology.concepts.filter(ident=ident).update(changed_in=ontology.revision, **fields)

    return edit
