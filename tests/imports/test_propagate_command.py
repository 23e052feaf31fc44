import argparse
import csv
import io
import subprocess
import sys

import pytest

from core.errors import InputError
from propagation import propagate_command
from propagation.engine import propagate
from tests.conftest import WINE
from tests.running_site import ROOT

PARENTS = {
    row["id"]: [row["parent"]] if row["parent"] else [] for row in csv.DictReader(io.StringIO(WINE.decode()))
}


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wine.csv").write_bytes(WINE)
    (tmp_path / "items.csv").write_text("item,concept\nw1,alba\nw1,Stout\n")

    def run(feedback, options=""):
        (tmp_path / "f.csv").write_text(feedback)
        parser = argparse.ArgumentParser()
        propagate_command.add_arguments(parser)
        propagate_command.run(parser.parse_args(["wine.csv", "f.csv", *options.split()]))
        rows = csv.DictReader(io.StringIO(capsys.readouterr().out))
        return {(row["person"], row["concept"]): float(row["interest"]) for row in rows}

    return run


def expected(feedback, person="ann", **options):
    return {(person, concept): value for concept, value in propagate(PARENTS, feedback, **options).items()}


def test_options_reach_the_engine_and_values_keep_full_precision(command):
    options = "--k 0.5 --c 2 --max-p 3 --sigma 0.25 --surface Wine=1 --weight Sip=0.5"
    assert command("person,concept,action,value\nann,alba,SIP,3\n", options) == expected(
        {"alba": 1.5}, k=0.5, c=2, max_p=3, sigma=0.25, surface={"wine": 1}
    )


def test_a_repeated_id_counts_once_and_a_repeated_row_twice(command):
    feedback = "id,person,concept\n1,ann,alba\n1,ann,asti\n,ann,stout\n,ann,stout\n"
    assert command(feedback) == expected({"alba": 1, "stout": 2})


def test_items_lend_their_concepts_and_quality_is_left_out(command):
    feedback = "person,item,action,quality\n@ann,w1,buy,\n@ann,w1,,5\n"
    assert command(feedback, "--items items.csv") == expected({"alba": 1, "stout": 1}, "@ann")


def test_at_person_and_top(command):
    feedback = "person,concept,time\nann,alba,01/02/2024\nann,stout,01/03/2024\nbob,red,01/02/2024\n"
    found = command(feedback, "--day-first --at 2024-02-15 --person ann --top 2")
    assert found == dict(list(expected({"alba": 1}).items())[:2])


def test_bad_rows_can_be_skipped(command):
    assert command("person,concept\nann,alba\nann,cider\n", "--skip-bad-rows") == expected({"alba": 1})


@pytest.mark.parametrize(
    ("feedback", "options", "message"),
    [
        ("person,concept\nann,cider\n", "", r"f.csv, line 2: .*cider.*--skip-bad-rows"),
        ("person,concept,action\nann,red,sip\n", "", r"f.csv, line 2: .*--weight sip=W"),
        ("person,concept,time\nann,red,01/02/2024\n", "", r"line 2: .*1 February 2024.*--day-first"),
        ("person,concept,rating\nann,red,4\n", "", "--scale LOW HIGH"),
        ("person,item\nann,w1\n", "", "--items"),
        ("who,concept\nann,red\n", "", "--column person="),
        ("person,concept\nann,red\n", "--person bob", "no person “bob”"),
        ("person,concept\nann,red\n", "--weight like=nan", "not a number"),
        ("person,concept\nann,red\n", "--surface wine=high", "whole number"),
        ("person,concept\nann,red\n", "--at soon", "--at “soon” is not a time"),
    ],
)
def test_bad_input_is_named(command, feedback, options, message):
    with pytest.raises(InputError, match=message):
        command(feedback, options)


def test_the_real_command_fails_with_one_line_and_no_output(command, tmp_path):
    (tmp_path / "f.csv").write_text("person,concept\nann,cider\n")
    arguments = [sys.executable, ROOT / "manage.py", "propagate", "wine.csv", "f.csv"]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
