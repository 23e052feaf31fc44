"""Site administration: accounts, roles, tokens, jobs and the audit log.

Only site admins get in, so nobody can raise themselves here. No ontology data is registered, so every edit
still goes through a revision.
"""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin import ActionLocation
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from core.jobs import cancel_job
from core.models import AuditEntry, Grant, Job, Token

admin.site.site_header = admin.site.site_title = "OBUM"
admin.site.index_title = "Site administration"
admin.site.index_template = admin.site.app_index_template = "admin/overview.html"
admin.site.enable_nav_sidebar = False
admin.site.unregister([Group, User])


class ForSiteAdmins:
    """Django's own permissions count for nothing, and its own history gives way to the audit log."""

    allowed: tuple[str, ...] = ("add", "change", "delete")
    heading = ""

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and request.user.is_superuser

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return "add" in self.allowed and self.has_module_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return "change" in self.allowed and self.has_module_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return "delete" in self.allowed and self.has_module_permission(request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"title": self.heading})  # type: ignore[misc]

    def log_addition(self, *args: Any, **kwargs: Any) -> Any:
        return None

    log_change = log_deletions = log_addition


class GrantForm(forms.ModelForm[Grant]):
    class Meta:
        # In a table of roles, no label stands beside a field.
        widgets = {name: forms.Select({"aria-label": name.title()}) for name in ("ontology", "role")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choice: Any = self.fields["ontology"]
        choice.queryset = choice.queryset.filter(revision__gt=0).order_by("name", "slug")
        choice.label_from_instance = lambda ontology: f"{ontology.name} ({ontology.slug})"


class GrantRows(forms.BaseInlineFormSet):
    deletion_widget: Any = forms.CheckboxInput({"aria-label": "Delete this role"})


class GrantInline(ForSiteAdmins, admin.TabularInline[Grant, User]):
    model = Grant
    form = GrantForm
    formset = GrantRows
    extra = 1
    verbose_name = "role"


@admin.register(User)
class AccountAdmin(ForSiteAdmins, auth_admin.UserAdmin[User]):
    heading = "Accounts"
    inlines = [GrantInline]
    list_display = ["username", "roles", "switched_on", "last_login"]
    list_filter = ["grants__role", "is_active"]
    fieldsets = [
        (None, {"fields": ["username", "password", "email", "is_active", "is_superuser"]}),
    ]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2", "is_superuser"]})]
    actions = ["switch_off"]
    WORDING = {
        "is_active": ("Switched on", "An account that is off cannot sign in or use its tokens."),
        "is_superuser": ("Site admin", "Is admin of every ontology, and manages accounts here."),
    }

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("grants__ontology")

    @admin.display
    def roles(self, user: User) -> str:
        held = [f"{grant.role} of {grant.ontology.slug}" for grant in user.grants.all()]
        return ", ".join(["site admin"] * user.is_superuser + held)

    @admin.display(boolean=True, ordering="is_active")
    def switched_on(self, user: User) -> bool:
        return user.is_active

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in self.WORDING:
            kwargs["label"], kwargs["help_text"] = self.WORDING[db_field.name]
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """Nobody shuts themselves out, so one site admin always remains."""
        return list(self.WORDING) if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj != request.user and super().has_delete_permission(request)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = obj.is_superuser
        obj.save()

    @admin.action(description="Switch off the selected accounts", permissions=["change"])
    def switch_off(self, request: HttpRequest, accounts: QuerySet[User]) -> None:
        others = list(accounts.filter(is_active=True).exclude(pk=request.user.pk or 0))
        for account in others:
            account.is_active = False
            account.save(update_fields=["is_active"])
        self.message_user(request, f"Accounts switched off: {len(others)}.")


@admin.register(Grant)
class GrantAdmin(ForSiteAdmins, admin.ModelAdmin[Grant]):
    heading = "Roles in all ontologies"
    form = GrantForm
    list_display = ["user", "ontology", "role"]
    list_filter = ["role", "ontology__slug"]
    search_fields = ["user__username"]
    ordering = ["ontology__slug", "user__username", "role"]


@admin.register(Token)
class TokenAdmin(ForSiteAdmins, admin.ModelAdmin[Token]):
    heading = "API tokens"
    allowed = ("delete",)
    list_display = ["name", "user", "scope", "created", "expires", "works"]
    fields = ["name", "user", "scope", "created", "expires"]
    list_filter = ["scope"]
    search_fields = ["name", "user__username"]
    actions = ["revoke"]

    @admin.display(boolean=True)
    def works(self, token: Token) -> bool:
        return token.user.is_active and not (token.expires and token.expires <= timezone.now())

    def get_actions(
        self, request: HttpRequest, action_location: ActionLocation = ActionLocation.CHANGE_LIST
    ) -> dict[str, Any]:
        offered = super().get_actions(request, action_location)
        return {name: action for name, action in offered.items() if name in self.actions}

    @admin.action(description="Revoke the selected tokens", permissions=["delete"])
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> None:
        self.message_user(request, f"Tokens revoked: {tokens.delete()[0]}.")


@admin.register(Job)
class JobAdmin(ForSiteAdmins, admin.ModelAdmin[Job]):
    """A job is never deleted here: its row is what clears up after it, and what holds its result."""

    heading = "Jobs"
    allowed = ()
    list_display: Any = ["title", "ontology", "user", "state", "done", "created", "finished"]
    list_select_related = ["ontology", "user"]
    fields = [*list_display, "started", "attempt", "step", "error", "kind"]
    list_filter = ["state", "ontology__slug"]
    search_fields = ["title", "error", "user__username"]
    actions = ["cancel"]

    @admin.display(ordering="progress")
    def done(self, job: Job) -> str:
        return f"{job.progress:.0%}"

    @admin.action(description="Cancel the selected jobs", permissions=["view"])
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        unfinished = list(jobs.filter(state__in=Job.UNFINISHED))
        for job in unfinished:
            cancel_job(job)
        self.message_user(request, f"Jobs told to stop: {len(unfinished)}.")


class OntologyFilter(admin.AllValuesFieldListFilter):
    """Entries about the whole site name no ontology, which would make a choice without a name."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.title = "ontology"
        self.lookup_choices = self.lookup_choices.exclude(slug="")


@admin.register(AuditEntry)
class AuditAdmin(ForSiteAdmins, admin.ModelAdmin[AuditEntry]):
    heading = "Audit log of the whole site"
    allowed = ()
    list_display: Any = ["time", "action", "username", "slug", "detail"]
    fields = list_display
    list_display_links = None
    list_filter = ["action", "time", ("slug", OntologyFilter)]
    search_fields = ["detail", "username"]
