import csv
import subprocess
import sys

import pytest

from obum_site.cli import main
from tests.conftest import WINE

LABELLED = "Item;Concept;Title\n1;Stout;roasted malt pint\n2;white;chilled citrus\n3;;malt barley\n"
UNLABELLED = 'item,title,concept\n007,"roasted, malt",nonsense\n"a,b",citrus,\nNA,qqq,\n'


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(*options, labelled=LABELLED, unlabelled=UNLABELLED):
        for name, text in ("h.csv", WINE.decode()), ("l.csv", labelled), ("u.csv", unlabelled):
            (tmp_path / name).write_text(text)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["obum", "classify", "h.csv", "l.csv", "u.csv", *options])
        main()
        return list(csv.reader(capsys.readouterr().out.splitlines()))

    return run


def test_prints_a_row_for_each_unlabelled_item(run):
    header, *rows = run()
    assert header == ["item", "concept", "confidence"]
    assert [row[:2] for row in rows] == [["007", "stout"], ["a,b", "white"], ["NA", ""]]
    assert 0.5 < float(rows[0][2]) < 1 and float(rows[2][2]) == 0


def test_abstains_below_the_least_confidence(run):
    assert [row[1] for row in run("--min-confidence", "1", "--method", "boosted-knn")[1:]] == ["", "", ""]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"labelled": "item,title\n1,malt\n"}, "l.csv, line 1: no column is called concept"),
        ({"labelled": "item,title,concept\n1,malt,cider\n"}, "l.csv, line 2.*cider"),
        ({"labelled": "item,title,concept,confidence\n1,malt,stout,0.6\n"}, "l.csv has no example"),
        ({"unlabelled": "item,year\n1,2020\n"}, "u.csv, line 1: no column is called title or text"),
    ],
)
def test_bad_input_names_its_cause(run, files, message):
    with pytest.raises(SystemExit, match=message):
        run(**files)


def test_importing_loads_neither_django_nor_scikit_learn():
    code = "import sys, recommender.classify_command; print({'django', 'sklearn'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
