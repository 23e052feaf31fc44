import json

import numpy as np
import pytest

from obum_site.cli import main
from studies.evaluation.items import list_measures
from studies.models import Run
from tests.conftest import WINE

TOPICS = ("alba", "asti", "white", "stout")
ITEMS = [{"item": f"{topic}{n}", "concept": topic, "year": 2000} for topic in TOPICS for n in range(30)]


def purchases():
    """Simulated: each person buys eight of the first ten items of one topic, in an order of their own."""
    random = np.random.default_rng(0)
    return [
        {"person": f"p{p}", "item": f"{TOPICS[p % 4]}{n}", "action": "buy", "time": f"2024-01-{day + 1:02}"}
        for p in range(36)
        for day, n in enumerate(random.permutation(10)[:8])
    ]


def ndcg_of(result):
    return {each["key"]: each["measures"]["ndcg"]["mean"] for each in result["contenders"]}


def test_measures_of_a_short_list():
    found = list_measures(np.array([7, 3]), np.array([3, 4, 5, 6]), 3)
    gain = 1 / np.log2(3)
    expected = {"ndcg": gain / (1.5 + gain), "precision": 1 / 3, "recall": 1 / 4, "coverage": 2 / 3}
    assert found == pytest.approx(expected)


def test_the_lab_finds_a_planted_taste_by_api_and_shows_it(ontology, client_as, run_jobs):
    client, api = client_as("researcher"), f"/api/v1/ontologies/{ontology.slug}/"
    client.post(f"{api}items/", ITEMS)
    client.post(f"{api}feedback/", purchases())
    assert client.post(f"{api}runs/", {"on_items": True, "protocol": "leaf"}).status_code == 400
    client.post(f"{api}runs/", {"on_items": True})
    run_jobs()
    run = Run.objects.get()
    ndcg = ndcg_of(run.result)
    assert min(ndcg["ranked"], ndcg["neighbours"], ndcg["foxtrot"]) > 1.5 * max(
        ndcg["quickstep"], ndcg["popularity"]
    )
    assert "Ranked lists reach a mean nDCG@10" in client.get(run.get_absolute_url()).text
    assert "Item neighbours" in client.get(f"{api}runs/{run.pk}/report/").text
    assert client.get(f"{api}runs/{run.pk}/people/").text.count("foxtrot") == 36


def test_the_command_learns_nothing_from_after_the_cut(tmp_path, capsys, monkeypatch):
    """Everybody's last two purchases become items that nobody had before."""
    rows = [
        row | {"item": f"stout2{row['time'][-1]}"} if row["time"] > "2024-01-06" else row
        for row in purchases()
    ]
    (tmp_path / "wine.csv").write_bytes(WINE)
    for name, table in {"items": ITEMS, "events": rows}.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, table)))
    files = [tmp_path / "wine.csv", tmp_path / "events.jsonl", "--items", tmp_path / "items.jsonl"]
    monkeypatch.setattr("sys.argv", ["obum", "evaluate", *map(str, files), "--on-items", "--json"])
    main()
    result = json.loads(capsys.readouterr().out)
    assert result["facts"]["unread_share"] == 1
    assert [ndcg_of(result)[key] for key in ("popularity", "neighbours", "foxtrot")] == [0, 0, 0]
