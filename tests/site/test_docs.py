"""The shell examples of the API page run as typed."""

import re
import subprocess
import sys

import pytest

from tests.running_site import ROOT

EXAMPLES = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_runs_and_speaks_of_its_wine(example, site, tmp_path):
    (tmp_path / "run").write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/manage.py" "$@"\n')
    (tmp_path / "run").chmod(0o700)
    script = example.replace("http://127.0.0.1:8000", site.url)
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=site.environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "barbera" in done.stdout.lower()
