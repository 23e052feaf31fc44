"""A site on which every feature has been used: who sees the person, and what is left after erasure."""

import re
from pathlib import Path

import numpy as np
import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, models
from django.urls import URLResolver, get_resolver
from rest_framework.test import APIClient

from core.models import AuditEntry, Grant, Job
from obum_site.privacy.derived import RECOMPUTED
from obum_site.privacy.downloading import archive_of
from obum_site.privacy.holdings import SECTIONS
from ontology_admin.models import Ontology
from propagation.models import Person
from tests.every_feature import InProcess, Tour
from tests.every_feature.steps import PEOPLE
from tests.privacy.conftest import tables_in
from tests.privacy.searching import contents, places_with

NAME, PHONE, LOGIN = "Zqelda Qzimmer", "555-zq-0199", "zqlogin"
STAYING = PEOPLE[1]
# Each model that refers to Person, and the file of the download that shows it. Erasure must empty them all.
COVERED = {
    "propagation.Description": "details",
    "propagation.Event": "events",
    "propagation.Cohort_members": "details",
    "propagation.Declaration": "drawn-interests",
    "recommender.Correction": "corrections",
    "recommender.Invitation": "details",
    "recommender.Showing": "shown-and-opened",
    "recommender.Click": "shown-and-opened",
    "recommender.Subscription": "details",
    "studies.Respondent": "consent",
    "studies.Assignment": "trials",
}
# The folders that erasure scrubs file by file or writes anew, and those that hold only the ontology.
OTHER_FOLDERS = {"cache", "imports", "library", "runs", "exports", "coldstart", "sources", "releases"}


def references_to_people():
    return {
        model._meta.label: (model, field.name)
        for model in apps.get_models(include_auto_created=True)
        for field in model._meta.concrete_fields
        if field.related_model is Person
        or (isinstance(field, models.IntegerField) and "person" in field.name)
    }


def rows_of(keys):
    return {
        label: model.objects.filter(**{f"{field}__in": keys}).count()
        for label, (model, field) in references_to_people().items()
    }


def test_every_model_that_refers_to_a_person_is_covered():
    assert references_to_people().keys() == COVERED.keys()
    assert set(COVERED.values()) <= SECTIONS.keys()


def add_more_traces(tour):
    person, ontology = tour.made.person, Ontology.objects.get(slug=tour.made.slug)
    User.objects.filter(username__startswith="member-").update(username=f"{LOGIN}-account")
    Grant.objects.get(user__username=f"{LOGIN}-account").save()  # so that the audit log has that name
    turtle = f"""
        @prefix : <https://group.example/> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
        :{person} foaf:name "{NAME}" ; foaf:knows :{STAYING} ; :address [ :phone "{PHONE}" ] .
        :joint :title "Joint work" ; :authorList (:{person} :{STAYING}) ; :subject "stout" ; :year 2020 ."""
    log = f'10.0.0.1 - {LOGIN.upper()} [10/Oct/2023:13:55:36 +0000] "GET https://x.example/ HTTP/1.0" 200 5\n'
    waiting = [[who, "soave", "sip"] for who in (person, STAYING)]
    steps = [
        ("imports/", tour.table(f"about {person}", ["person", "name", "login"], [[person, NAME, LOGIN]])),
        ("coldstart/sources/", ("staff.ttl", turtle.encode())),
        ("library/logs/", ("more.log", log.encode())),
    ]
    for path, file in steps:
        job = tour.wait(tour.api("POST", path, files=[file])["job"])
        assert job["state"] == "done", job
    tour.page("data/upload/", files=[tour.table("both", ["person", "concept", "action"], waiting)])
    for body in (
        {"kind": "events", "format": "xlsx"},
        {"kind": "consent", "questionnaire": tour.made.ids["questionnaire"]},
    ):
        assert tour.wait(tour.api("POST", "exports/", body)["job"])["state"] == "done"
    default_storage.save(f"{ontology.uid}/cache/anything", ContentFile(person.encode()))
    tour.wait(tour.api("POST", "recommendations/run/")["job"])


def stored_keys(folder):
    """Every number in an array of people."""
    found = set()
    for path in folder.rglob("*.npz"):
        with np.load(path) as arrays:
            for name in filter(re.compile("people|person").search, arrays):
                found.update(arrays[name].ravel().tolist())
    return found


def addresses(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from addresses(pattern.url_patterns, route)
        elif "(?P" not in route and not route.startswith(("/admin/", "/api/v1/schema/")):
            yield route


def everything_readable(client, made, queries):
    """What every address answers, with the numbers of things that exist in its gaps."""
    numbers = {"job": Job.objects.values_list("pk", flat=True), "me": [made.ids["invitation"]]}
    for route in addresses():
        gap = re.search(r"<int:(\w+?)(_id)?>", route)
        named = [number for name, number in made.ids.items() if f"/{name}" in route]
        for number in (numbers.get(gap[1]) or set(named) or [1]) if gap else [0]:
            address = re.sub("<int:\\w+>", str(number), route.replace("<slug:slug>", made.slug))
            for query in queries if made.slug in address else [{}]:
                answer = client.get(re.sub("<.*?>", "x", address), query)
                assert answer.status_code < 500, address
                if answer.status_code < 300:
                    yield from contents(address, answer.getvalue())
                if answer.status_code in (403, 405):
                    break


def member(ontology, role):
    client = APIClient()
    client.user = User.objects.create_user(role)
    Grant.objects.create(user=client.user, ontology=ontology, role=role)
    client.force_login(client.user)
    return client


def naming(answers, idents):
    return {address for address, data in answers if any(ident.encode() in data for ident in idents)}


def check_who_sees_whom(ontology, made):
    """Authors of items are public within the library, so people who wrote nothing stand for everybody."""
    others = [*PEOPLE[7:], made.respondent, NAME, made.email]
    queries = [{"concept": made.concept}, {"cohort": made.cohort, "concept": made.concept}]
    curator, participant = member(ontology, "curator"), member(ontology, "participant")
    seen = list(everything_readable(curator, made, queries))
    assert len({address for address, _ in seen if "/jobs/" in address}) > 3
    assert not naming(seen, others)
    ontology.people.filter(ident=PEOPLE[6]).update(account=participant.user)
    seen = list(everything_readable(participant, made, [{"person": PEOPLE[6]}]))
    assert naming(seen, [PEOPLE[6]])
    assert not naming(seen, [*others, made.person])
    for client in curator, participant:  # a page may repeat the query, but no call answers it
        for call in "profile/", "person/events/", "recommendations/", "privacy/download/":
            answer = client.get(f"/api/v1/ontologies/{made.slug}/{call}", {"person": PEOPLE[7]})
            assert answer.status_code == 403, call


def check_download(ontology, made):
    archive = archive_of(ontology, made.person, None)
    tables = tables_in(archive) | {
        name: rows for name, rows in tables_in(archive_of(ontology, made.respondent, None)).items()
        if name in ("consent", "answers")
    }  # fmt: skip
    assert tables.keys() == SECTIONS.keys() - {"repeated-events"}
    assert len(tables["events"]) == Person.objects.get(ident=made.person).events.count()
    assert [row["answer"] for row in tables["answers"]] == ["5", "2", "4"]
    everything = b"".join(data for _, data in contents("", archive)).decode(errors="replace")
    assert all(own in everything for own in (NAME, made.email, LOGIN.upper(), "no such drink"))
    assert not [other for other in (*PEOPLE[1:], made.respondent, "apprentice") if other in everything]


def others_data(ontology):
    derived = {"profiles", "recommendations"}
    tables = tables_in(archive_of(ontology, STAYING, None))
    relations = tables.pop("publications-and-relations")
    return {name: rows for name, rows in tables.items() if name not in derived}, [
        row for row in relations if "knows" not in row["fact"]
    ]


@pytest.mark.django_db(transaction=True)
def test_a_person_is_seen_by_few_can_be_downloaded_and_leaves_no_trace(settings, tmp_path):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"  # apart from other tests' files
    if connection.vendor == "sqlite":  # as in a database that an earlier release wrote
        connection.cursor().execute("PRAGMA secure_delete=OFF")
    with Tour(InProcess()) as tour:
        made = tour.run()
        add_more_traces(tour)
        ontology = Ontology.objects.get(slug=made.slug)
        folder = Path(settings.MEDIA_ROOT, str(ontology.uid))
        assert {path.name for path in folder.iterdir()} <= OTHER_FOLDERS | set(RECOMPUTED)
        check_download(ontology, made)
        check_who_sees_whom(ontology, made)

        words = made.person, made.respondent, NAME, PHONE, LOGIN, "zq-took", "7431@"
        keys = list(ontology.people.filter(ident__in=words).values_list("pk", flat=True))
        before, others, found = rows_of(keys), others_data(ontology), places_with(*words)
        everybody_else = rows_of(ontology.people.exclude(pk__in=keys))
        assert all(before.values()), before
        assert stored_keys(folder / "runs").intersection(keys)
        for place in "imports/upload", "imports/rejected", "coldstart/sources", "!xl/", "cache/", "core_job":
            assert any(place in name for name in found), place

        for ident in made.person, made.respondent:
            job = tour.api("POST", "privacy/erasures/", {"person": ident})["job"]
        assert made.person not in str(tour.api("GET", "people/"))
        assert tour.wait(job)["state"] == "done"

    assert not places_with(*words)
    assert not any(rows_of(keys).values())
    assert not stored_keys(folder).intersection(keys)
    assert rows_of(ontology.people.all()) == everybody_else
    assert others_data(Ontology.objects.get(pk=ontology.pk)) == others
    assert not ontology.erasures.filter(finished=None).exists()
    assert AuditEntry.objects.filter(action="erasure", username="admin").count() == 2
    base = f"/api/v1/ontologies/{made.slug}"
    for kind, page in ("run", "runs/{}/report/"), ("sweep", "runs/{}/report/"):
        report = tour.admin.expect("GET", f"{base}/{page.format(made.ids[kind])}").content.decode()
        assert "used the data of 1 person who has since been erased" in report
    trial = tour.api("GET", f"trials/{made.ids['trial']}/")
    assert trial["people_erased"] >= 1
    assert b"since been erased" in tour.admin.expect("GET", trial["url"]).content
    assert tour.participant.ask("GET", made.links["go"]).status == 404
    assert tour.participant.ask("GET", made.links["home"]).status == 403
    connection.close()
