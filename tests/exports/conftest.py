import pytest
from django.core.files.storage import default_storage

from core.jobs import run_here
from obum_site.exports.jobs import start_export
from propagation.imports import import_table

PEOPLE = "person,region,age,name\n" + "".join(
    f"{n:03},{'north' if n < 6 else 'south'},{30 + n % 2},Name {n}\n" for n in range(12)
)
EVENTS = "person,concept,action,rating,time\n" + "".join(
    f"{n % 12:03},{['alba', 'stout', 'white', 'asti', 'red'][n % 5]},{'like,' if n % 3 else ',4'},2024-01-{n % 28 + 1:02}\n"  # noqa: E501
    for n in range(60)
)


@pytest.fixture
def used(ontology):
    """Twelve people, 000 to 011, with five events each."""
    import_table(ontology, "people.csv", PEOPLE.encode())
    import_table(ontology, "events.csv", EVENTS.encode())
    return ontology


@pytest.fixture
def exported(db):
    """The bytes of an export, made by its job."""

    def run(ontology, kind, as_format="csv", **options):
        export = start_export(ontology, kind, as_format, options, queue=False)
        run_here(export.job, quiet=True)
        export.refresh_from_db()
        with default_storage.open(export.file) as file:
            return file.read()

    return run
