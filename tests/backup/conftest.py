import shutil
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.utils import timezone

from obum_site.backup import back_up
from tests.backup.installations import all_files, all_rows, answers, exports, installed
from tests.every_feature import InProcess, use_every_feature


@pytest.fixture(autouse=True)
def own_databases(django_db_blocker):
    with django_db_blocker.unblock():
        yield


@pytest.fixture(scope="session")
def migrated(tmp_path_factory, django_db_blocker):
    """A data folder with every table and no account. Tests work on copies."""
    with django_db_blocker.unblock(), installed(tmp_path_factory.mktemp("migrated")) as folder:
        call_command("migrate", verbosity=0, skip_checks=True)
    return folder


@pytest.fixture(scope="session")
def used(tmp_path_factory, migrated, django_db_blocker):
    """An installation in which every feature was used, its backup, and what it held at that time."""
    folder = shutil.copytree(migrated, tmp_path_factory.mktemp("used") / "data")
    (folder / "secret-key").unlink()
    with django_db_blocker.unblock(), installed(folder):
        made = use_every_feature(InProcess(), lambda text: f"{text} é\\'😀")
        at = timezone.now().isoformat()
        seen = answers(made.slug, at), exports(made, at)  # first, as reading enrols newcomers in the trial
        site = SimpleNamespace(folder=folder, made=made, at=at, seen=seen, rows=all_rows(), files=all_files())
        site.archive = folder.parent / "used.zip"
        back_up(site.archive)
    return site


@pytest.fixture
def busy(used, tmp_path):
    """A copy of that installation, which a test may change."""
    with installed(shutil.copytree(used.folder, tmp_path / "busy")):
        yield used.made
