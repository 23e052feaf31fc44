from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from rest_framework.test import APIClient

from core import audit
from core.errors import InputError
from core.models import AuditEntry, Grant, Token
from core.tokens import issue_token
from obum_site.privacy.tasks import tidy_personal_data
from ontology_admin import creating
from propagation.imports import add_feedback
from tests.conftest import WINE

API = "/api/v1/ontologies/wine/audit/"


def newest(count=1):
    return list(AuditEntry.objects.order_by("-pk").values_list("username", "slug", "detail")[:count])[::-1]


def test_roles_given_and_taken_on_the_settings_page_are_audited(client_as):
    client, ann = client_as("admin"), User.objects.create_user("ann")
    client.post("/o/wine/settings/", {"username": "ann", "role": "curator"}, format="multipart")
    client.post(f"/o/wine/settings/roles/{ann.grants.get().pk}/revoke/")
    assert newest(2) == [
        (client.user.username, "wine", "Gave “ann” the role curator."),
        (client.user.username, "wine", "Took the role curator from “ann”."),
    ]


def test_making_and_deleting_an_ontology_by_token_name_the_account(client_as, run_jobs):
    user = client_as("curator").user
    client = APIClient(headers={"Authorization": f"Bearer {issue_token(user, 'Script')}"})
    client.post(
        "/api/v1/ontologies/", {"slug": "new", "file": SimpleUploadedFile("a.csv", WINE)}, "multipart"
    )
    run_jobs()
    assert client.delete("/api/v1/ontologies/new/").status_code == 204
    assert newest(2) == [
        (user.username, "new", f"Gave “{user}” the role admin."),
        (user.username, "new", "Deleted the ontology “new” with its people, events and history."),
    ]


def test_a_deletion_that_stops_before_the_files_is_finished_later(ontology, monkeypatch):
    bystander = default_storage.save("of-another-database/file", ContentFile(b""))
    with monkeypatch.context() as patch:
        patch.setattr(creating, "delete_folder", lambda folder: None)
        creating.delete_ontology(ontology)
    assert default_storage.exists(str(ontology.uid))
    tidy_personal_data()
    assert (default_storage.exists(str(ontology.uid)), default_storage.exists(bystander)) == (False, True)


@pytest.mark.parametrize(
    ("call", "audited"),
    [
        ("person/events/?person=ann", "one person's events"),
        ("explore/?person=ann", "one person's interests"),
        ("heatmap/?", "the people heatmap"),
        ("explore/?cohort=everyone", None),
    ],
)
def test_a_page_s_table_is_audited_if_it_tells_of_individuals(ontology, client_as, call, audited):
    add_feedback(ontology, [{"person": "ann", "concept": "asti"}])
    client = client_as("researcher")
    assert client.get(f"/api/v1/ontologies/wine/{call}&as=csv").status_code == 200
    downloads = AuditEntry.objects.filter(action="download").values_list("username", "detail")
    assert list(downloads) == ([(client.user.username, f"Downloaded {audited}.")] if audited else [])


def test_a_new_password_is_audited_and_a_sign_in_is_not(db, client):
    User.objects.create_user("ann", password="the old one")
    client.post("/sign-in/", {"username": "ann", "password": "the old one"})
    form = {"old_password": "the old one", "new_password1": "the new one", "new_password2": "the new one"}
    client.post("/account/password/", form)
    assert newest(3) == [("", "", "Made the account “ann”."), ("ann", "", "Account “ann”: password changed.")]
    audit.forget_account("ann")
    assert "ann" not in str(newest(3))


def test_the_token_command_takes_a_scope_and_a_sensible_expiry(admin_user):
    call_command("token", "admin", "--scope", "feedback", "--days", "7", "--name", "Shop", stdout=StringIO())
    token = Token.objects.get()
    assert (token.name, token.scope, round((token.expires - token.created).total_seconds() / 86_400)) == (
        "Shop",
        "feedback",
        7,
    )
    assert f"(scope feedback, expires {token.expires:%Y-%m-%d})" in newest()[0][2]
    for days in "0", "-1", "99999999":
        with pytest.raises(InputError, match="lasts from 1"):
            call_command("token", "admin", f"--days={days}")


def test_the_log_shows_only_this_ontology_filtered_and_paged(client_as, ontology, make_ontology):
    client = client_as("admin")
    Grant.objects.create(user=client.user, ontology=make_ontology(name="other.csv"), role="curator")
    for number in range(60):
        audit.record(audit.Action.EXPORT, f"<b>Export {number}", user=client.user, ontology=ontology)
    audit.record(audit.Action.BACKUP, "Backed up.", user=None)

    def details(**query):
        return [entry["detail"] for entry in client.get(API, query).json()["entries"]]

    assert client.get(API).json()["count"] == 62
    assert details(limit=2) == ["Backed up.", "<b>Export 59"]
    assert details(action="role") == details(offset=61) == [f"Gave “{client.user}” the role admin."]
    assert details(q="EXPORT 17", since="2020-01-01") == ["<b>Export 17"]
    assert details(until="2020-01-01") == []
    second = client.get("/o/wine/audit/", {"action": "export", "q": "", "since": "", "page": 2}).text
    assert "&lt;b&gt;Export 9<" in second and "Export 10" not in second
    assert "wrong format" in client.get("/o/wine/audit/?since=soon").text
    for role in "curator", "researcher", "participant":
        assert {client_as(role).get(path).status_code for path in (API, "/o/wine/audit/")} == {403}
