import csv
import json
import sys

import pytest

from obum_site.cli import main


@pytest.fixture
def evaluate(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["obum", "evaluate", *map(str, arguments)])
        main()
        printed = capsys.readouterr().out
        if "--json" not in arguments:
            return printed
        result = json.loads(printed)
        return result | {each["key"]: each["measures"] for each in result["contenders"]}

    return run


@pytest.fixture
def files(shop, tmp_path):
    (tmp_path / "tree.csv").write_bytes(shop.hierarchy_csv())
    (tmp_path / "ratings.csv").write_bytes(shop.csv(shop.ratings(20)))
    return tmp_path / "tree.csv", tmp_path / "ratings.csv"


def test_the_table_shows_the_figures_of_the_json(evaluate, files):
    options = (*files, "--protocol", "upward", "--k", 2, "--top", 3)
    table, result = evaluate(*options), evaluate(*options, "--json")
    row = next(line for line in table.splitlines() if line.startswith("Popularity"))
    assert row.split()[1] == f"{result['popularity']['spearman']['mean']:.3f}"
    assert "nDCG@3" in table and result["parameters"]["k"] == 2


def test_person_limits_who_is_reported_and_not_who_is_learned_from(evaluate, files, tmp_path):
    evaluate(*files, "--splits", 2, "--per-person", tmp_path / "people.csv")
    rows = [row for row in csv.DictReader((tmp_path / "people.csv").open()) if row["person"] == "p7"]
    alone = evaluate(*files, "--splits", 2, "--person", "p7", "--json")
    assert len(rows) == 8
    for row in rows:
        assert alone[row["contender"]]["spearman"]["mean"] == pytest.approx(float(row["spearman"]), abs=1e-8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--protocol", "temporal"], "does not fit this data. The events have no times"),
        (["--splits", 0], "splits must be"),
    ],
)
def test_bad_input_gives_one_message(evaluate, files, options, message):
    with pytest.raises(SystemExit, match=message):
        evaluate(*files, *options)


@pytest.mark.parametrize(
    ("name", "own", "crowd"), [("young-people", 0.21, 0.44), ("food-world-cup", 0.14, 0.39)]
)
def test_real_ratings_give_the_figures_of_an_independent_implementation(
    evaluate, sample_data, name, own, crowd
):
    folder = sample_data / "people" / name
    result = evaluate(
        folder / "concepts.csv", folder / "ratings.csv", "--splits", 4, "--others", 600, "--json"
    )
    assert result["chosen"]["spearman"]["mean"] == pytest.approx(own, abs=0.02)
    assert result["popularity"]["spearman"]["mean"] == pytest.approx(crowd, abs=0.02)
