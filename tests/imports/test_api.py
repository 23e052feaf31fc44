import json
import time

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from rest_framework.test import APIClient

from core import limits
from core.tokens import issue_token
from propagation.imports import add_feedback
from propagation.models import Batch, Event, Item
from tests.imports.helpers import events, load, log, stage, tags

API = "/api/v1/ontologies/wine/"
AMBIGUOUS = "who,concept,time\nann,red,01/02/2024\nann,cider,01/02/2024\n"


@pytest.fixture
def client(client_as):
    return client_as("researcher")


def send(client, path, *texts, **interpretation):
    files = [SimpleUploadedFile(f"t{number}.csv", text.encode()) for number, text in enumerate(texts)]
    return client.post(
        API + path, {"file": files, "interpretation": json.dumps(interpretation)}, format="multipart"
    )


def test_feedback_is_accepted_doubled_or_rejected_row_by_row(client, ontology):
    rows = [
        {"person": "ann", "concept": "red", "id": "a"},
        {"user": 7, "concept": "Stout", "rating": 8, "low": 0, "high": 10, "timestamp": 1700000000},
        {"person": "ann", "concept": "red", "id": "a"},
        {"person": "ann", "concept": "red", "rating": 8},
        {"person": "ann", "concept": "red", "time": "01/02/2024"},
        {"person": ["ann"], "concept": "red"},
        {"person": "a\0", "concept": "red"},
        {"person": "ann", "item": "w\ud800"},
        {"person": "ann", "concept": "red", "rating": None},
        "ann",
    ]
    answer = client.post(API + "feedback/", json.dumps(rows), content_type="application/json").json()
    assert [row["index"] for row in answer.pop("rejected")] == [3, 4, 5, 6, 7, 8, 9]
    assert answer == {"accepted": 2, "duplicates": 1}
    assert Event.objects.get(person__ident="ann").time == pytest.approx(time.time(), abs=60)
    again = client.post(API + "feedback/", rows[:2]).json()
    assert again == {"accepted": 1, "duplicates": 1, "rejected": []}
    assert events(ontology) == {("ann", "red"): 1, ("7", "stout"): 2}


@pytest.mark.parametrize(
    "body",
    ['{"person": "ann"}', "[{", '[{"value": NaN}]', json.dumps([{}] * (limits.BATCH_ROWS + 1))],
    ids=lambda body: body[:16],
)
def test_a_wrong_body_is_refused(client, body):
    assert client.post(API + "feedback/", body, content_type="application/json").status_code == 400
    assert not Batch.objects.exists()


def test_queries_do_not_grow_with_the_rows(ontology):
    counts = []
    for size in (1, 2, 300):
        rows = [{"person": f"{size}-{n}", "concept": "red", "id": f"{size}-{n}"} for n in range(size)]
        with CaptureQueriesContext(connection) as queries:
            add_feedback(ontology, rows)
        counts.append(len(queries))
    assert counts[1] == counts[2]


def test_items_are_added_and_updated(client, ontology):
    client.post(API + "items/", [{"item": "w1", "concept": "red", "title": "Barolo", "authors": ["A", "B"]}])
    assert client.post(API + "items/", [{"item": "w1", "concept": "white"}]).json()["accepted"] == 1
    assert tags(ontology) == [("w1", "white")]
    assert list(Item.objects.values_list("title", "authors")) == [("Barolo", "A; B")]


def test_items_are_imported_before_the_feedback_that_names_them(client, ontology, run_jobs):
    started = send(client, "imports/", "person,item\nann,w1\n", "item,concept\nw1,red\n")
    assert started.status_code == 202
    run_jobs()
    assert events(ontology) == {("ann", "w1"): 1}


def test_preview_correct_import_download_and_undo(client, ontology, run_jobs):
    columns = {"person": "who"}
    assert [
        q["about"] for q in send(client, "imports/preview/", AMBIGUOUS, columns=columns).json()["questions"]
    ] == ["date_order"]
    preview = send(client, "imports/preview/", AMBIGUOUS, columns=columns, date_order="day-first").json()
    assert preview["sample"][0][2]["meaning"] == "1 Feb 2024, 00:00 UTC" and preview["rejected"] == 1
    assert not Batch.objects.exists()

    send(client, "imports/", AMBIGUOUS, **preview["interpretation"])
    run_jobs()
    [listed] = client.get(API + "imports/").json()
    assert (listed["state"], listed["accepted"], listed["rejected"]) == ("imported", 1, 1)
    address = f"{API}imports/{listed['id']}/"
    assert b"ann,cider" in b"".join(client.get(address + "rejected/").streaming_content)

    assert client.delete(address).status_code == 202
    run_jobs()
    assert not events(ontology) and client.delete(address).status_code == 409


def test_one_unreadable_file_stages_none(client):
    assert send(client, "imports/", log(("ann", "red", 1)), "person,concept\n").status_code == 400
    assert not Batch.objects.exists()


@pytest.mark.parametrize(("role", "status"), [("curator", 403), ("participant", 403), (None, 404)])
def test_only_researchers_and_admins_reach_the_data(client_as, ontology, role, status):
    batch, client = load(ontology, "person,concept\nann,red\nann,cider\n"), client_as(role)
    answers = [
        client.get(path) for path in (API + "imports/", f"{API}imports/{batch.pk}/rejected/", "/o/wine/data/")
    ]
    answers += [client.post(API + "feedback/", []), client.post(f"/o/wine/data/{batch.pk}/undo/")]
    assert {answer.status_code for answer in answers} == {status}


def test_an_import_is_reached_only_through_its_own_ontology(client, make_ontology):
    other = make_ontology()
    batch, waiting = load(other, log(("ann", "red", 1))), stage(other, log(("ann", "red", 2)))
    assert client.delete(f"{API}imports/{batch.pk}/").status_code == 404
    assert client.get(f"/o/wine/data/{waiting.pk}/preview/").status_code == 404


def test_a_feedback_token_only_sends_feedback(client):
    sender = APIClient(headers={"Authorization": f"Bearer {issue_token(client.user, 'shop', 'feedback')}"})
    assert [sender.post(API + path, []).status_code for path in ("feedback/", "items/")] == [200, 403]


def test_the_commands_import_and_undo(ontology, tmp_path, capsys):
    (tmp_path / "f.csv").write_text("person,concept,action,time\nann,red,sip,01/02/2024\n")
    call_command(
        "import_table", "wine", tmp_path / "f.csv", "--interpretation", '{"date_order": "day-first"}'
    )
    printed = capsys.readouterr()
    assert "Storing f.csv" in printed.err and "no effect: sip" in printed.err
    assert events(ontology) == {("ann", "red"): 1}
    call_command("undo_import", "wine", json.loads(printed.out)["id"])
    assert not events(ontology)
