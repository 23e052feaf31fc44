"""./run, in a checkout that requires only pip and whose manage.py only says what it was given."""

import shutil
import subprocess
import sys

import pytest

from tests.running_site import ROOT


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copy(ROOT / "run", folder)
    (folder / "requirements.txt").write_text("pip\n")
    (folder / "manage.py").write_text("import sys; print(*sys.argv[1:])")
    return folder


def run(checkout, *arguments):
    command = [sys.executable, checkout / "run", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("", "serve"), ("--port 81", "serve --port 81"), ("token ann", "token ann"), ("--help", "--help")],
)
def test_without_a_command_it_serves(checkout, typed, meant):
    assert run(checkout, *typed.split()).stdout.strip() == meant


def test_it_installs_once_and_again_for_another_python(checkout):
    run(checkout)
    assert "Installing" not in run(checkout).stderr
    (libraries,) = (checkout / ".venv/lib").iterdir()
    older = libraries.rename(libraries.with_name("python3.11"))
    assert "Installing" in run(checkout).stderr and libraries.is_dir() and not older.exists()
