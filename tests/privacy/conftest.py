import csv
import io
import zipfile

import pytest

from core.models import Job
from obum_site.privacy.erasing import erase_person


@pytest.fixture
def erase(ontology, run_jobs):
    def erase(ident):
        job = erase_person(ontology, ident, None)
        run_jobs()
        job.refresh_from_db()
        assert job.state == Job.State.DONE, job.error
        ontology.refresh_from_db()
        return job

    return erase


def tables_in(archive):
    """A download's tables by name, each a list of dicts."""
    with zipfile.ZipFile(io.BytesIO(archive)) as packed:
        return {
            name.removesuffix(".csv"): list(
                csv.DictReader(io.StringIO(packed.read(name).decode("utf-8-sig")))
            )
            for name in packed.namelist()
            if name.endswith(".csv")
        }
