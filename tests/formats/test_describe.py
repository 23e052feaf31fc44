import argparse
import json

import pytest

from core.errors import InputError
from ontology_admin import describe

from .samples import EX, OWL


def run(*arguments):
    parser = argparse.ArgumentParser()
    describe.add_arguments(parser)
    describe.run(parser.parse_args(map(str, arguments)))


def test_summary_and_json(tmp_path, capsys):
    (tmp_path / "teas").write_text(OWL, encoding="utf-8")
    run(tmp_path / "teas")
    assert ["Classes", "10"] in [line.split() for line in capsys.readouterr().out.splitlines()]
    run(tmp_path / "teas", "--json", "--part-of", "--no-instances")
    described = json.loads(capsys.readouterr().out)
    assert described["concepts"][0] == {
        "id": EX + "Drink",
        "label": "Drink",
        "kind": "class",
        "deprecated": False,
    }
    assert len(described["concepts"]) == 10
    assert {"child": EX + "Uji", "parent": EX + "Japan", "origin": "derived"} in described["links"]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.ttl cannot be read"):
        run(tmp_path / "absent.ttl")
