import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.running_site import Site, chromium
from tests.services import Redis, postgres, postgres_programs

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Playwright keeps an event loop in the main thread, which Django takes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

WINE = b"""id,parent,label
drink,,Drink
wine,drink,Wine
beer,drink,Beer
stout,beer,Stout
red,wine,Red wine
white,wine,White wine
barbera,red,Barbera
nebbiolo,red,Nebbiolo
alba,barbera,Barbera d'Alba
asti,barbera,Barbera d'Asti
"""


def missing(what):
    """Skips with the reason, except in CI, where everything must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


@pytest.fixture(scope="session")
def sample_data():
    folder = os.environ.get("OBUM_SAMPLE_DATA")
    if not folder:
        pytest.skip("OBUM_SAMPLE_DATA does not name the folder of real data sets")
    return Path(folder)


@pytest.fixture
def make_ontology(db):
    """Imports a file, by default a small wine hierarchy, as the import job does."""
    from django.core.files.base import ContentFile

    from core.jobs import run_here
    from ontology_admin.creating import create_ontology, free_slug
    from ontology_admin.models import Ontology

    def make(content=WINE, name="wine.csv"):
        slug = free_slug(name.partition(".")[0])
        run_here(create_ontology(slug, [ContentFile(content, name)], queue=False), quiet=True)
        return Ontology.objects.get(slug=slug)

    return make


@pytest.fixture
def ontology(make_ontology):
    return make_ontology()


@pytest.fixture
def client_as(ontology):
    """A signed-in client, for pages and API, whose account has this role in `ontology`. None has no role."""
    from django.contrib.auth.models import User
    from rest_framework.test import APIClient

    from core.models import Grant

    def make(role, within=ontology):
        client = APIClient()
        client.user = User.objects.create_user(f"{role}-{User.objects.count()}")
        if role:
            Grant.objects.create(user=client.user, ontology=within, role=role)
        client.force_login(client.user)
        return client

    return make


@pytest.fixture
def run_jobs(db):
    """Does the queued jobs in this process, and any that they queue."""
    from core.jobs import run_job
    from core.models import Job

    def run():
        while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
            run_job(job.pk)

    return run


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """`serve` with the demo, shared by all tests: each adds an ontology of its own to change."""
    with Site(tmp_path_factory.mktemp("site")).serving() as site:
        yield site


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not chromium():
        missing("Chromium is not on PATH, and OBUM_CHROMIUM does not name it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium())


@pytest.fixture
def page(browser, site):
    """A page signed in as admin. A script error or a server error fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    faults = []
    with browser.new_context(viewport={"width": 1440, "height": 900}, base_url=site.url) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("response", lambda response: response.status >= 500 and faults.append(response.url))
        site.sign_in(page)
        yield page
    assert not faults


@pytest.fixture
def services():
    """The environment of a site that runs on fresh PostgreSQL and Redis servers."""
    if not postgres_programs() or not shutil.which("redis-server"):
        missing("PostgreSQL or redis-server is not installed")
    with postgres() as database_url, Redis() as redis:
        yield {"DATABASE_URL": database_url, "REDIS_URL": redis.url}


def pytest_collection_modifyitems(items):
    """`-m database` chooses the tests that are worth running again on PostgreSQL."""
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")
