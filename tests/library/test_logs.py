import csv
import gzip
from functools import partial

import pytest

from core.errors import InputError
from propagation.imports import import_table, undo_import
from propagation.models import Batch, Event
from recommender.library.watching import start_logs
from tests.library.samples import common, squid

ALBA = "http://www.wine.example/alba?utm_source=mail"


@pytest.fixture
def load(stocked, drop):
    import_table(stocked, "people.csv", b"person,user name\np1,\np2,Second\n")
    return partial(drop, start=start_logs)


def events():
    stored = Event.objects.filter(duplicate=False, batch__version__isnull=False)
    return sorted(stored.values_list("person__ident", "item__ident", "action", "time"))


def test_every_format_gives_the_same_event(load):
    logs = [
        squid("p1", ALBA),
        squid("LAB%5cP1", ALBA, status=304),
        common("p1", "/alba/?from=home"),
        common("p1", ALBA, tail=" TCP_MISS:HIER_DIRECT"),
        common("p1", "/alba", tail=' "https://wine.example/" "Browser/1.0 (X11)"'),
        "wine.example:443 " + common("p1", "/alba"),
    ]
    reports = [load({"access.log.gz": gzip.compress(log.encode())}) for log in logs]
    assert [(report["events"], report["duplicates"]) for report in reports] == [(1, 0)] + [(0, 1)] * 5
    assert events() == [("p1", "alba", "browse", 1700000000)]


def test_unmatched_lines_are_counted_and_kept_with_their_reasons(load):
    lines = {
        squid("p1", ALBA, status=404): "failed",
        squid("p1", ALBA, status=206): "part",
        squid("p1", ALBA, method="POST"): "not a GET",
        squid("p1", "wine.example:443", method="CONNECT"): "HTTPS",
        squid("-", ALBA): "no user name",
        squid("stranger", ALBA): "no person",
        squid("p1", "https://wine.example/p?id=4"): "no item",
        common("p1", "/alba", clock="25:00:00"): "date",
        "=garbage\n": "format",
    }
    report = load({"access.log": "".join(lines) + "\n" + squid("second", "https://wine.example/p?id=3")})
    assert (report["lines"], report["events"], report["unmatched"]) == (10, 1, 9)
    assert events() == [("p2", "oak", "browse", 1700000000)]
    rows = csv.DictReader(
        Batch.objects.get(pk=report["import"]).rejected_rows.read().decode("utf-8-sig").splitlines()
    )
    for number, (row, reason) in enumerate(zip(rows, lines.values(), strict=True), 1):
        assert (row["line"], reason in row["reason"]) == (str(number), True)


@pytest.mark.parametrize("together", [True, False])
def test_overlapping_logs_double_nothing(load, together):
    lines = [squid("p1", ALBA, 1700000000 + second) for second in (0, 5, 5, 9)]
    logs = {"a.log": "".join(lines[:3]), "b.log": "".join(lines[1:])}
    reports = [load(logs)] if together else [load({name: log}) for name, log in logs.items()]
    assert (len(events()), sum(report["duplicates"] for report in reports)) == (4, 2)
    undo_import(Batch.objects.get(pk=reports[0]["import"]))
    assert len(events()) == (0 if together else 3)


def test_unknown_users_become_people_only_on_request(load):
    log = {"a.log": squid("Newcomer", ALBA)}
    assert load(log)["events"] == 0
    assert load(log, add_people=True)["events"] == 1
    assert events()[0][0] == "newcomer"


def test_paths_that_fit_two_sites_need_the_site(load, stocked):
    log = {"a.log": common("p1", "/alba") + common("p1", "/stout")}
    with pytest.raises(InputError, match="which site"):
        load(log)
    with pytest.raises(InputError, match="No line is in"):
        load({"a.log": "person,item\np1,alba\n"})
    assert not stocked.batches.filter(kind="feedback").exists()
    load(log, site="https://beer.example")
    assert [event[1] for event in events()] == ["stout"]
