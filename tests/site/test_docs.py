"""The manual's examples run as typed, and what it names exists."""

import doctest
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest
from django.core.management import get_commands
from django.urls import is_valid_path

from obum_site.cli import FILE_COMMANDS
from ontology_admin.formats import reading
from ontology_admin.formats.sources import Sources
from propagation.engine import EventLog, Hierarchy, Parameters, Scope, gather, make_model
from propagation.engine.models import MODELS
from propagation.engine.parameters import CHOICES
from tests.running_site import ROOT, Site
from tests.site.manual import PAGES

# Shell lines that cannot run here, by their beginning.
NOT_RUN = {
    "./run  ": "installs, and serves for ever; the `site` fixture does the serving",
    "./run test": "would start these tests again",
    "pip install": "needs a package index; tests/deployment/test_package.py installs a wheel",
    "obum serve": "serves for ever; the same test runs it",
    "docker ": "needs a Docker engine",
    "python -m benchmarks": "takes minutes, and needs the real data sets",
}
# Their examples are slow or change the demo, so they are drills with a site of their own.
SLOW_PAGES = {"docs/researchers.md", *(name for name in PAGES if name.startswith("docs/reference/"))}
NOT_PROGRAMS = {"csv", "json", "nginx", "text", "turtle"}
# Something that a page's commands must print, beyond ending well.
PRINTED = {
    "docs/admins.md": "Wrote obum.zip",
    "docs/api.md": "007,barbera,",
    "docs/researchers.md": "nDCG",
    "docs/reference/deployment.md": "Restored the site",
    "docs/reference/library.md": "3,wine,",
}
CURRENT = [page for name, page in PAGES.items() if name != "CHANGELOG.md"]  # which names what is gone


def shell_lines(page):
    return [line for code in page.code("sh") for line in code.splitlines()]


def script_of(page):
    return "\n".join(line for line in shell_lines(page) if not line.startswith(tuple(NOT_RUN)))


def named(pattern):
    return {found for page in CURRENT for found in re.findall(pattern, page.text)}


def recipe(name):
    """What the architecture's Python blocks define under this name."""
    defined = {}
    for code in PAGES["docs/architecture.md"].code("python"):
        exec(code, defined)
    return defined[name]


def run_examples(page, site, folder):
    """The shell blocks in one shell, then the Python blocks beside the files that those made."""
    (folder / "run").write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/manage.py" "$@"\n')
    (folder / "run").chmod(0o700)
    script = script_of(page).replace("http://127.0.0.1:8000", site.url)
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=site.environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert PRINTED.get(str(page), "") in done.stdout
    assert not re.search(r'"rejected": ?\[\{', done.stdout)
    for code in page.code("python"):
        exec(code, {})
    session = doctest.DocTestParser().get_doctest("\n".join(page.code("pycon")), {}, str(page), None, 0)
    assert not doctest.DocTestRunner().run(session).failed


WITH_EXAMPLES = [
    pytest.param(page, id=name, marks=[pytest.mark.drill] if name in SLOW_PAGES else [])
    for name, page in PAGES.items()
    if script_of(page) or page.code("python") or page.code("pycon")
]


@pytest.fixture(scope="module")
def own_site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("manual"))
    del site.environment["DJANGO_ALLOW_ASYNC_UNSAFE"]  # the browser tests' setting, which `check` refuses
    with site.serving("--workers", "1"):
        yield site


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_examples_run(page, request, tmp_path, monkeypatch):
    site = request.getfixturevalue("own_site" if str(page) in SLOW_PAGES else "site")
    monkeypatch.chdir(tmp_path)
    run_examples(page, site, tmp_path)


def test_no_example_escapes_by_its_language():
    languages = {block.language for page in PAGES.values() for block in page.blocks}
    assert languages <= {"sh", "python", "pycon", *NOT_PROGRAMS}
    indented = [line for page in PAGES.values() for line in re.findall(r"\n\n {4,}(.+)", page.prose)]
    assert not [line for line in indented if line.startswith(("./run", "obum ", "python ", "curl "))]
    assert PRINTED.keys() <= {case.id for case in WITH_EXAMPLES}


def test_the_recipe_for_a_format_reads_a_hierarchy(monkeypatch):
    sources = Sources()
    sources.formats.append(recipe("parse_slashes")(sources, "teas.txt", "Tea/Green/Sencha\nTea/Black\n"))
    monkeypatch.setattr(reading, "parse_sources", lambda files: sources)
    concepts = reading.read_ontology([("teas.txt", b"")]).concepts
    assert len(concepts) == 4 and list(concepts["Tea > Green > Sencha"].parents) == ["Tea > Green"]


def test_the_recipe_for_a_model_gives_profiles_and_explanations(monkeypatch):
    monkeypatch.setitem(MODELS, "signs", recipe("SignsModel"))
    monkeypatch.setitem(CHOICES, "model", tuple(MODELS))
    teas = Hierarchy.from_parents({"Green": ["Tea"], "Sencha": ["Green"]})
    scope, parameters, at = Scope(teas), Parameters(model="signs"), teas.index
    log = EventLog.from_rows([{"person": 0, "concept": at["Sencha"], "action": "view"}])
    model, evidence = make_model(scope, parameters), gather(log, scope, parameters)
    interest = model.profile(evidence, 0).interest
    assert [interest[at[name]] for name in ("Sencha", "Green", "Tea")] == pytest.approx([1, 0.5, 0.25])
    assert model.explain(evidence, 0, at["Tea"]).interest == pytest.approx(0.25)


def test_every_link_resolves_and_every_page_is_linked():
    by_path, broken, reached = {page.path: page for page in PAGES.values()}, [], {ROOT / "README.md"}
    for page in PAGES.values():
        for link in page.links:
            file, _, anchor = link.partition("#")
            reached.add(target := (page.path.parent / file).resolve() if file else page.path)
            if not target.exists() or (anchor and anchor not in by_path[target].anchors):
                broken.append(f"{page}: {link}")
    assert not broken
    assert by_path.keys() <= reached


def test_the_commands_are_those_that_are_documented():
    commands = {**get_commands(), **FILE_COMMANDS}
    ours = {name for name, source in commands.items() if (ROOT / source.partition(".")[0]).is_dir()}
    assert ours <= {span.split()[0] for span in PAGES["docs/api.md"].spans}
    assert named(r"(?m)(?:\./run|`obum|^obum) (\w+)") <= {*commands, "test", "COMMAND"}


def test_the_settings_are_those_that_are_documented():
    settings = set(re.findall(r'\benv\.\w+\("(\w+)"', (ROOT / "obum_site/settings.py").read_text()))
    code = {path: path.read_text() for path in [ROOT / "compose.yaml", *ROOT.glob("[!.]*/**/*.py")]}
    used = {path: set(re.findall(r"\bOBUM_[A-Z_]+", text)) for path, text in code.items()}
    for path, names in used.items():
        if path.suffix == ".py" and path.relative_to(ROOT).parts[0] not in ("tests", "benchmarks"):
            settings |= names
    assert settings - {"OBUM_SAMPLE_DATA"} <= set(PAGES["docs/operations.md"].spans)
    assert named(r"\bOBUM_[A-Z_]+") <= set().union(*used.values())


def test_every_call_that_is_named_exists():
    calls = named(r"`(?:(GET|POST|PUT|PATCH|DELETE) )?((?:O|/api/v1)/[^`? ]*)") - {
        ("", "/api/v1/ontologies/SLUG")
    }
    assert len(calls) > 50
    for method, path in calls:
        match = is_valid_path(re.sub(r"^O/", "/api/v1/ontologies/demo/", path).replace("/ID/", "/1/"))
        assert match and (not method or hasattr(match.func.cls, method.lower())), f"{method} {path}"


def test_every_file_and_module_that_is_named_exists():
    paths = named(r"`((?:\w+/)+(?:\w+\.(?:py|js|css|html|txt))?)`")
    in_checkout = [path for path in paths if "." in path or path.startswith(("obum_site/", "tests/"))]
    assert in_checkout and not [path for path in in_checkout if not (ROOT / path).exists()]
    assert not [name for name in named(r"python -m ([a-z_.]+[a-z])\b(?!\.)") if not find_spec(name)]
