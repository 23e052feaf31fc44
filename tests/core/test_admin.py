import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Permission, User
from django.db.models import CASCADE
from django.urls import reverse

from core.jobs import create_job
from core.models import AuditEntry, Grant, Job, Token
from core.tokens import issue_token
from ontology_admin.creating import import_ontology
from ontology_admin.models import Ontology, Revision

SHOWN = [User, Grant, Token, Job, AuditEntry]


def page(model, view="changelist", *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}", args=arguments)


def act(client, action, *rows):
    chosen = {"action": action, "_selected_action": [row.pk for row in rows], "post": "yes"}
    return client.post(page(type(rows[0])), chosen)


def account_form(user, *grants, **fields):
    form = {"username": user.username, "grants-TOTAL_FORMS": len(grants), "grants-INITIAL_FORMS": 0}
    for place, (ontology, role) in enumerate(grants):
        form |= {f"grants-{place}-ontology": ontology.pk, f"grants-{place}-role": role}
    return form | fields


@pytest.fixture
def ann(client_as):
    user = client_as("curator").user
    issue_token(user, "Shop")
    return user


def test_no_ontology_data_is_registered_or_reached_by_cascade():
    assert set(admin.site._registry) == set(SHOWN)
    followers = {
        model._meta.label
        for model in apps.get_models()
        for field in model._meta.fields
        if field.related_model in (User, Grant, Token) and field.remote_field.on_delete is CASCADE
    }
    assert followers == {"core.Grant", "core.Token", "admin.LogEntry"}


def test_every_page_opens_without_inline_script(admin_client, ann):
    addresses = ["/admin/", page(User, "add"), page(Grant, "add"), page(User, "delete", ann.pk)]
    for model in SHOWN:
        addresses += [page(model) + "?q=a", page(model, "change", model.objects.last().pk)]
    for address in addresses:
        answer = admin_client.get(address)
        assert answer.status_code == 200, address
        assert "<script>" not in answer.text and "top-bar" in answer.text
    assert 'href="/admin/"' in admin_client.get("/jobs/").text


def test_staff_with_every_permission_cannot_see_or_raise_anything(client, ann, ontology):
    User.objects.filter(pk=ann.pk).update(is_staff=True)
    ann.user_permissions.set(Permission.objects.all())
    client.force_login(ann)
    assert {client.get(page(model)).status_code for model in SHOWN} == {403}
    for address, form in [
        (page(User, "change", ann.pk), account_form(ann, is_active="on", is_superuser="on")),
        (page(Grant, "add"), {"user": ann.pk, "ontology": ontology.pk, "role": "admin"}),
        (reverse("admin:auth_user_password_change", args=[ann.pk]), {}),
    ]:
        assert client.post(address, form).status_code == 403
    assert not User.objects.get(pk=ann.pk).is_superuser and ann.grants.count() == 1


def test_an_account_is_edited_with_its_roles_and_audited(admin_client, ann, ontology):
    form = account_form(ann, (ontology, "researcher"), is_active="on", is_superuser="on")
    assert admin_client.post(page(User, "change", ann.pk), form).status_code == 302
    ann.refresh_from_db()
    assert ann.is_staff and ann.is_superuser
    assert list(AuditEntry.objects.filter(username="admin").order_by("pk").values_list("detail", "slug")) == [
        (f"Account “{ann}”: made a site admin.", ""),
        (f"Gave “{ann}” the role researcher.", "wine"),
    ]


def test_site_admins_cannot_shut_themselves_out(admin_client, admin_user, ann):
    assert admin_client.post(page(User, "change", admin_user.pk), account_form(admin_user)).status_code == 302
    assert admin_client.post(page(User, "delete", admin_user.pk), {"post": "yes"}).status_code == 403
    assert act(admin_client, "delete_selected", admin_user, ann).status_code == 403
    act(admin_client, "switch_off", admin_user, ann)
    assert list(User.objects.filter(is_active=True).values_list("username", "is_superuser")) == [
        ("admin", True)
    ]


def test_deleting_an_account_keeps_its_work_and_audits_its_roles(admin_client, ann, ontology):
    Revision.objects.update(author=ann)
    admin_client.post(page(User, "delete", ann.pk), {"post": "yes"})
    assert not User.objects.filter(pk=ann.pk).exists()
    assert Revision.objects.get().author is None and ontology.concepts.count() == 10
    entries = AuditEntry.objects.filter(username="admin")
    assert sorted(entries.values_list("action", "slug")) == [("account", ""), ("role", "wine"), ("token", "")]


def test_tokens_are_revoked_and_jobs_are_cancelled_but_never_deleted(admin_client, ann):
    act(admin_client, "revoke", Token.objects.get())
    assert not Token.objects.exists()
    unfinished = Ontology.objects.create(slug="unfinished")
    job = create_job(import_ontology, "Import", {"ontology_id": unfinished.pk})
    assert admin_client.post(page(Job, "delete", job.pk), {"post": "yes"}).status_code == 403
    act(admin_client, "delete_selected", job)
    act(admin_client, "cancel", job)
    assert Job.objects.get(pk=job.pk).state == "cancelled"
    assert not Ontology.objects.filter(slug="unfinished").exists()


def test_not_even_a_site_admin_alters_the_audit_log(admin_client, ann):
    before, entry = list(AuditEntry.objects.values()), AuditEntry.objects.last()
    for address in (
        page(AuditEntry, "add"),
        *(page(AuditEntry, view, entry.pk) for view in ("change", "delete")),
    ):
        assert admin_client.post(address, {"post": "yes", "detail": "x"}).status_code == 403
    act(admin_client, "delete_selected", entry)
    assert list(AuditEntry.objects.values()) == before
