import threading
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from core.errors import InputError
from core.jobs import cancel_job, run_job
from core.models import AuditEntry, Job
from obum_site.privacy import derived, erasing
from obum_site.privacy.erasing import erase_person
from obum_site.privacy.tasks import tidy_personal_data
from propagation.imports import add_feedback, add_items, import_table, start_import
from propagation.imports.events import EventWriter
from propagation.models import Batch, Erasure, Event, Item, Person
from propagation.profiles.roster import roster_of
from recommender.coldstart.sources import add_source, start_reading
from tests.imports.helpers import stage
from tests.privacy.conftest import tables_in

API = "/api/v1/ontologies/wine/privacy/"


def events():
    return sorted(Event.objects.values_list("person__ident", "action"))


def text_of(file):
    with file.open("rb"):
        return file.read().decode()


@pytest.mark.parametrize(("ident", "other"), [("1", "11"), ("ann", "Ann"), ("red", "red 2"), ("=a", "a")])
def test_a_short_id_takes_nothing_of_others(ontology, erase, ident, other):
    add_items(ontology, [{"item": ident, "title": f"On {ident}", "authors": f"{other}; {ident}"}])
    rows = f"{ident},red,like,1\n{other},red,{ident},1\n{ident},nowhere,like,1\n{other},nowhere,{ident},1\n"
    batch = import_table(ontology, f"{ident}.csv", f"person,concept,action,value\n{rows}".encode())
    waiting = stage(ontology, f"person;concept;action\n{ident};beer;buy\n{other};beer;{ident}\n")
    erase(ident)
    for row in batch, waiting:
        row.refresh_from_db()
    assert events() == [(other, ident)]
    assert list(Item.objects.values_list("ident", "title", "authors")) == [(ident, f"On {ident}", other)]
    (rejected,) = text_of(batch.rejected_rows).replace("'=", "=").splitlines()[1:]
    assert (batch.name, rejected.endswith(f",{other},nowhere,{ident},1")) == (f"{ident}.csv", True)
    run_job(start_import([waiting]).pk)
    assert events() == [(other, ident)] * 2


def test_the_same_id_in_another_ontology_stays(ontology, make_ontology, erase):
    for each in ontology, (other := make_ontology()):
        add_feedback(each, [{"person": "ann", "concept": "red", "action": "like"}])
    erase("ann")
    assert [person.ontology for person in Person.objects.all()] == [other]
    assert (len(events()), ontology.feedback.newest_event, ontology.feedback.actions) == (1, None, [])
    assert not ontology.batches.exists()


def test_broken_lines_that_name_the_person_go(ontology, erase):
    lines = '{"person": "ann", "concept": "red"}\n{"person": "bob", "concept": "red"}\n'
    batch = import_table(
        ontology, "a.jsonl", f'{lines}{{"person": "ann", "con\n{{"person": "anna", "c\n'.encode()
    )
    erase("ann")
    batch.refresh_from_db()
    assert (text_of(batch.rejected_rows).count("ann"), text_of(batch.rejected_rows).count("anna")) == (1, 1)


def test_a_waiting_upload_keeps_the_date_order_that_only_their_row_showed(ontology, erase):
    waiting = stage(ontology, "person,concept,time\nann,red,25/03/2024\nbob,red,04/03/2024\n")
    erase("ann")
    run_job(start_import([Batch.objects.get(pk=waiting.pk)]).pk)
    assert Event.objects.get().time == 1709510400  # 4 March


def test_a_waiting_copy_of_an_imported_file_is_discarded_rather_than_counted_twice(ontology, erase):
    content = "person,concept\nann,red\nbob,red\n"
    import_table(ontology, "first.csv", content.encode())
    stage(ontology, content)
    assert "Deleted 1 waiting upload" in erase("ann").result["remarks"][0]
    assert not Batch.objects.filter(state=Batch.State.STAGED).exists()


def test_an_import_queued_behind_the_erasure_does_not_bring_them_back(ontology):
    waiting = stage(ontology, "person,concept,action\nann,red,like\nbob,red,like\n")
    job = erase_person(ontology, "ann", None)
    queued = start_import([waiting])
    run_job(job.pk)
    assert (Job.objects.get(pk=queued.pk).state, events()) == ("done", [("bob", "like")])


@pytest.mark.django_db(transaction=True)
def test_an_import_under_way_does_not_write_them_back(ontology):
    rows = "ann,red,like\nbob,red,like\nann,beer,like\nann,nowhere,like\n"
    importing = start_import([stage(ontology, f"person,concept,action\n{rows}")])
    halfway, waited_for, prepare = threading.Event(), threading.Event(), EventWriter.prepare

    def pause(writer, chunk):
        if chunk.start:
            halfway.set()
            assert waited_for.wait(30)
        prepare(writer, chunk)

    def work():
        run_job(importing.pk)
        connection.close()

    with patch.object(EventWriter, "chunk_rows", 2), patch.object(EventWriter, "prepare", pause):
        (worker := threading.Thread(target=work)).start()
        assert halfway.wait(30)
        run_job(erase_person(ontology, "ann", None).pk, lambda step: "Waiting" in step and waited_for.set())
        worker.join()
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}
    assert (Event.objects.count(), events()) == (1, [("bob", "like")])
    assert "ann" not in text_of(Batch.objects.get().rejected_rows)


@pytest.mark.parametrize("fault", [(derived, "scrub_jobs"), (erasing, "compact"), None])
def test_an_erasure_that_stops_is_taken_up_again(ontology, run_jobs, fault):
    batch = import_table(ontology, "a.csv", b"person,concept\nann,red\nbob,red\nann,nowhere\n")
    job = erase_person(ontology, "ann", None)
    ontology.refresh_from_db()
    assert roster_of(ontology).ids == ["bob"]
    if fault:
        with patch.object(*fault, side_effect=InputError("No room.")):
            run_jobs()
    else:
        cancel_job(job)
    Job.objects.update(finished=timezone.now() - timedelta(hours=1))
    tidy_personal_data()
    tidy_personal_data()
    assert Job.objects.filter(state="queued").count() == 1
    run_jobs()
    assert (Erasure.objects.get().subject, Erasure.objects.filter(finished=None).exists()) == (None, False)
    assert "ann" not in text_of(Batch.objects.get(pk=batch.pk).rejected_rows)


def test_abandoned_uploads_expire(ontology):
    old, new = (stage(ontology, "person,concept\nann,red\n") for _ in range(2))
    Batch.objects.filter(pk=old.pk).update(created=timezone.now() - timedelta(days=8))
    tidy_personal_data()
    assert (list(Batch.objects.all()), old.upload.storage.exists(old.upload.name)) == ([new], False)


@pytest.mark.parametrize(
    "authors",
    [
        ":ann, :bob",
        "(:ann :bob)",
        "[a rdf:Seq; rdf:_1 :ann; rdf:_2 :bob]",
        '"ann", "bob"',
        '[:name "ann"], :bob',
    ],
)
def test_a_source_reads_again_with_everybody_else(ontology, erase, run_jobs, authors):
    turtle = f"""@prefix : <http://x.example/> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
        :p1 :author {authors} ; :topic "red" ; :title "Planning" . :p2 :author :hanna ; :topic "beer" ."""
    source = add_source(ontology, ContentFile(turtle.encode(), "group.ttl"))
    run_jobs()
    erase("ann")
    source.refresh_from_db()
    scrubbed = source.facts
    start_reading(source, [])
    run_jobs()
    source.refresh_from_db()
    for facts in scrubbed, source.facts:
        assert sorted(each["authors"] for each in facts["publications"]) == [["bob"], ["hanna"]]
    assert text_of(source.file).count("ann") == 2  # Planning and hanna
    assert source.report["people"] == 2


def test_a_source_that_cannot_be_read_goes_only_if_it_names_them(ontology, erase):
    for name in "ann", "bob":
        add_source(ontology, ContentFile(f"who,whom\n{name},cy\n".encode(), f"{name}.csv"))
    assert "Deleted 1 cold-start source" in erase("ann").result["remarks"][0]
    assert [source.name for source in ontology.knowledge_sources.all()] == ["bob.csv"]


def test_only_a_site_admin_or_the_account_itself_deletes_the_account(ontology, client_as):
    add_feedback(ontology, [{"person": name, "concept": "red"} for name in ("ann", "bob", "cy")])
    ann, bob, cy = (client_as(role).user for role in ("participant", "participant", "curator"))
    for ident, account in ("ann", ann), ("bob", bob), ("cy", cy):
        Person.objects.filter(ident=ident).update(account=account)
    erase_person(ontology, "ann", client_as("admin").user)
    for ident in "bob", "cy":
        erase_person(ontology, ident, None)
    assert set(User.objects.filter(pk__in=[ann.pk, bob.pk, cy.pk])) == {ann, cy}
    assert (ann.grants.count(), cy.grants.count()) == (0, 1)


def test_the_page_and_the_api_erase_only_what_is_confirmed_and_exists(ontology, client_as):
    add_feedback(ontology, [{"person": "<b>ann", "concept": "red"}])
    admin, page = client_as("admin"), "/o/wine/privacy/"
    assert "&lt;b&gt;ann for good" in admin.get(page, {"person": "<b>ann"}).text
    assert "Nothing is held" in admin.get(page, {"person": "ann"}).text
    assert [row["name"] for row in admin.get(f"{API}held/", {"person": "<b>ann"}).json()] == [
        "details",
        "events",
    ]
    assert admin.post(f"{API}erasures/", {"person": "ann"}).status_code == 404
    assert client_as("researcher").post(f"{API}erasures/", {"person": "<b>ann"}).status_code == 403
    for typed, status, left in ("ann", 400, 1), ("<b>ann", 302, 0):
        answer = admin.post(f"{page}erase/", {"person": "<b>ann", "typed": typed}, format="multipart")
        assert (answer.status_code, Person.objects.count()) == (status, left)
    assert [row["finished"] for row in admin.get(f"{API}erasures/").json()] == [None]


def test_the_commands_download_and_erase(ontology, tmp_path):
    add_feedback(ontology, [{"person": "ann", "concept": "red", "id": "once"}])
    add_feedback(ontology, [{"person": "ann", "concept": "red", "id": "once"}])
    call_command("download_person", "wine", "ann", out=tmp_path / "ann.zip")
    tables = tables_in((tmp_path / "ann.zip").read_bytes())
    assert [row["concept"] for name in ("events", "repeated-events") for row in tables[name]] == ["red"] * 2
    with pytest.raises(InputError, match="--yes"):
        call_command("erase_person", "wine", "ann")
    call_command("erase_person", "wine", "ann", yes=True)
    with pytest.raises(InputError, match="Nothing is held"):
        call_command("erase_person", "wine", "ann", yes=True)
    assert list(AuditEntry.objects.filter(slug="wine").values_list("action", flat=True)) == [
        "download",
        "erasure",
    ]
