"""The last commit, installed outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
from importlib.metadata import PathDistribution, distribution
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import numba
import pytest
from numba.core.caching import UserProvidedCacheLocator
from packaging.requirements import Requirement

from tests.conftest import WINE
from tests.deployment.processes import fetch, running, wait_for_health
from tests.running_site import PASSWORD, ROOT, Site

APPS = ["core", "ontology_admin", "propagation", "recommender", "studies", "obum_site"]
# Root would write to read-only folders.
OBEYING_MODES = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
IMPORT_ALL = f"""
import importlib, pkgutil
for app in {APPS}:
    for module in pkgutil.walk_packages(importlib.import_module(app).__path__, app + "."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
"""

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git repository")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_environment(folder, **options):
    """Returns its site-packages."""
    venv.create(folder, symlinks=True, **options)
    return Path(sysconfig.get_path("purelib", "venv", {"base": folder}))


def install(source, *where):
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-compile",
        *where,
        source,
    )


def contents(packages):
    files = (path for app in APPS for path in (packages / app).rglob("*") if path.is_file())
    return {str(path.relative_to(packages)): path.read_bytes() for path in files}


def link_declared(needing, packages, extras=("",), seen=None):
    """Stands in for downloading: links what is required, and nothing else, from this environment."""
    seen = set() if seen is None else seen
    for needed in map(Requirement, needing.requires or []):
        applies = not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in extras)
        if applies and needed not in seen:
            seen.add(needed)
            found = distribution(needed.name)
            assert needed.specifier.contains(found.version, prereleases=True), needed
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (packages / top).exists():
                    (packages / top).symlink_to(found.locate_file(top))
            link_declared(found, packages, ("", *needed.extras), seen)


def lend_compiled_engine(packages, cache):
    """Numba compiles again whatever has another source."""
    name = UserProvidedCacheLocator.get_suitable_cache_subpath
    for module in (ROOT / "propagation/engine").rglob("__init__.py"):
        own = (
            Path(numba.config.CACHE_DIR, name(module))
            if numba.config.CACHE_DIR
            else module.with_name("__pycache__")
        )
        if own.exists():
            shutil.copytree(own, cache / name(packages / module.relative_to(ROOT)))


def does_the_main_job(folder, obum, packages):
    site, log = Site(folder, PYTHONPATH="", HOME=str(folder / "no home")), folder / "serve.log"
    site.environment.pop("NUMBA_CACHE_DIR", None)
    options, obum = {"env": site.environment, "cwd": folder}, [*OBEYING_MODES, *obum]
    for below, _, _ in os.walk(packages):
        Path(below).chmod(0o555)
    with running([*obum, "serve", "--port", str(site.port), "--workers", "1"], log, **options) as process:
        wait_for_health(f"{site.url}/healthz", process, log, 400)
        site.token = run(*obum, "token", "admin", **options).strip()
        ontology = f"ontologies/{site.add_ontology('wine.csv', WINE)}/"
        site.finish(
            site.call("POST", f"{ontology}imports/", files=[("f.csv", b"person,concept\nann,alba\n")])
        )
        assert site.call("GET", f"{ontology}profile/?person=ann")["interests"][0]["concept"] == "alba"
        assert site.call("GET", "ontologies/demo/profile/?cohort=everyone")["interests"]
        shows_pages(site)
        run(*obum, "shell", "--command", IMPORT_ALL, **options)
    assert list((folder / "data/numba").rglob("*.nbi"))
    assert not list(packages.glob("propagation/**/__pycache__"))
    assert "Traceback" not in log.read_text()


def shows_pages(site):
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    form = browser.open(f"{site.url}/sign-in/").read().decode()
    secret = re.search('name="csrfmiddlewaretoken" value="(.*?)"', form)[1]
    fields = {"username": "admin", "password": PASSWORD, "csrfmiddlewaretoken": secret}
    assert b"(demo)" in browser.open(f"{site.url}/sign-in/", urlencode(fields).encode()).read()
    pages = [
        browser.open(f"{site.url}/{path}").read().decode()
        for path in ("o/demo/explore/", "admin/", "api/v1/")
    ]
    assets = {path for page in pages for path in re.findall('"(/static/[^"#]+[.][a-z]+)["#]', page)}
    assert {Path(path).name for path in assets} >= {"obum.css", "plotly.min.js", "icons.svg"}
    assert all(fetch(site.url + path) for path in assets)


def test_a_wheel_and_a_git_url_install_the_same_working_site(tmp_path):
    source, packages = tmp_path / "source", new_environment(tmp_path / "venv")
    run("git", "clone", "--quiet", ROOT, source)
    tracked = run("git", "ls-files", *APPS, "templates", "static", cwd=source).splitlines()
    (source / "people.csv").write_text("left in the checkout")
    run(
        sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source
    )  # the wheel from the sdist
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        assert not [name for name in archive.getnames() if name.endswith("people.csv")]
    install(next(tmp_path.glob("*.whl")), "--target", packages)
    install(f"git+{source.as_uri()}", "--target", tmp_path / "from-git")
    assert contents(packages) == contents(tmp_path / "from-git")
    assert set(contents(packages)) == {
        re.sub("^(templates|static)/", r"obum_site/\1/", path) for path in tracked
    }

    link_declared(PathDistribution(next(packages.glob("obum-*.dist-info"))), packages)
    assert not (packages / "pytest").exists()
    lend_compiled_engine(packages, tmp_path / "site/data/numba")
    does_the_main_job(tmp_path / "site", [tmp_path / "venv/bin/python", packages / "bin/obum"], packages)


@pytest.mark.drill
def test_a_fresh_installation_from_a_git_url_works(tmp_path):
    packages = new_environment(tmp_path / "venv", with_pip=True)
    run(tmp_path / "venv/bin/pip", "install", "--no-compile", f"git+{ROOT.as_uri()}")
    does_the_main_job(tmp_path / "site", [tmp_path / "venv/bin/obum"], packages)
