"""Past each limit, the real commands refuse in seconds, under a memory cap, and name the limit."""

import json
import os
import re
import subprocess
import sys

import pytest

from core import limits
from tests.bad_input import cases
from tests.conftest import WINE
from tests.running_site import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a memory cap")

COMMANDS = [
    (["import_ontology", "refused"], cases.ONTOLOGIES),
    (["import_table", "wine"], cases.TABLES),
    (["library", "wine", "add"], cases.DOCUMENTS),
    (["library", "wine", "logs"], cases.LOGS),
]
# One of each kind runs always, and the others as a drill.
QUICK = {
    *("laughs.rdf", "laughs.owx", "laughs.xlsx", "laughs.html", "bomb.csv.gz", "bomb in a zip.zip"),
    *("huge strings.xlsx", "far cell.xlsx", "nearer cell.xlsx", "prefix.ttl", "namespace.rdf", "prefix.ofn"),
    *("chained terms.jsonld", "quoted.ttl", "nested.ofn", "nested.html", "deep.csv", "endless line.csv"),
}
CASES = [
    pytest.param(
        command, case, id=f"{command[0]} {case.name}", marks=[pytest.mark.drill] * (case.name not in QUICK)
    )
    for command, listed in COMMANDS
    for case in listed
]


@pytest.fixture(scope="module")
def obum(tmp_path_factory):
    folder = tmp_path_factory.mktemp("capped")
    (folder / "wine.csv").write_bytes(WINE)
    own = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    with subprocess.Popen(
        [sys.executable, "-m", "tests.bad_input.capped"],
        cwd=ROOT,
        env=own | {"OBUM_DATA_DIR": str(folder / "data"), "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def run(*arguments):
            print(json.dumps(list(map(str, arguments))), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        assert run("import_ontology", "wine", folder / "wine.csv")["status"] == 0
        yield run


@pytest.mark.parametrize(("command", "case"), CASES)
def test_a_file_past_a_limit_is_refused(obum, tmp_path, command, case):
    content, path = case.make(), tmp_path / case.name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    ended = obum(*command, path)
    path.unlink()
    print(f"{case.name}: {ended['seconds']:.1f} s, {ended['megabytes']} MB")
    assert re.search(case.words, ended["output"]), ended
    assert "Traceback" not in ended["output"]
    assert len(ended["output"]) < 10_000
    # A library import goes on past a file that it cannot read, and lists that with the cause.
    assert ended["status"] in ((0, 1) if command[0] == "library" else (1,))


def test_a_file_larger_than_an_upload_is_not_loaded(obum, tmp_path):
    with (tmp_path / "large.ttl").open("wb") as file:
        file.truncate(4 * limits.UPLOAD_BYTES)
    assert "larger than 1,024 MB" in obum("import_ontology", "refused", file.name)["output"]
