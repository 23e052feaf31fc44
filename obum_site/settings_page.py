"""An ontology's settings page: its details, who has which role, and deleting it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core import audit
from core.access import Ability
from core.errors import InputError
from core.models import Grant, Role
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.creating import change_details, delete_ontology
from ontology_admin.models import Ontology
from propagation.models import Person


class DetailsForm(forms.Form):
    name = forms.CharField(max_length=200)
    description = forms.CharField(required=False, widget=forms.Textarea({"rows": 3}))
    rating_low = forms.FloatField(label="Lowest rating")
    rating_high = forms.FloatField(label="Highest rating", help_text="The scale of ratings sent by API.")


class MemberForm(forms.Form):
    username = forms.CharField(max_length=150, validators=[User.username_validator])
    role = forms.ChoiceField(choices=Role.choices, initial=Role.RESEARCHER)
    person = forms.CharField(required=False, help_text="For a participant: their id in the feedback.")
    password = forms.CharField(
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Only to make a new account.",
    )

    def __init__(self, request: OntologyRequest, data: Any) -> None:
        super().__init__(data)
        self.ontology = request.ontology
        if not request.user.is_superuser:
            del self.fields["password"]

    def clean_person(self) -> Person | None:
        ident = self.cleaned_data["person"]
        person: Person | None = Person.objects.published(self.ontology.pk).filter(ident=ident).first()
        if ident and person is None:
            raise forms.ValidationError(f"There is no person “{ident}” in this ontology.")
        return person

    def clean(self) -> None:
        username, password = self.cleaned_data.get("username"), self.cleaned_data.get("password")
        exists = User.objects.filter(username=username).exists()
        if username and not exists and not password:
            how = "Give a password to make it." if "password" in self.fields else "A site admin can make it."
            raise forms.ValidationError(f"There is no account “{username}”. {how}")
        if password and exists:
            raise forms.ValidationError(f"The account “{username}” exists. Leave the password empty.")
        if password:
            validate_password(password)

    @transaction.atomic
    def save(self) -> None:
        given = self.cleaned_data
        user = User.objects.filter(username=given["username"]).first()
        user = user or User.objects.create_user(given["username"], password=given["password"])
        Grant.objects.get_or_create(user=user, ontology=self.ontology, role=given["role"])
        if given["person"]:
            Person.objects.filter(pk=given["person"].pk).update(account=user)
            detail = f"Let “{user}” see one person's own pages."
            audit.record(audit.Action.ROLE, detail, user=audit.actor(), ontology=self.ontology)


@ontology_page(Ability.MANAGE)
def settings(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    current = {name: getattr(ontology, name) for name in DetailsForm.base_fields}
    details = DetailsForm(request.POST if "name" in request.POST else None, initial=current)
    member = MemberForm(request, request.POST if "username" in request.POST else None)
    if details.is_valid():
        change_details(ontology, **details.cleaned_data)
        messages.success(request, "Saved the details.")
    elif member.is_valid():
        member.save()
        given = member.cleaned_data
        messages.success(request, f"{given['username']} now has the role {Role(given['role']).label}.")
    else:
        grants = ontology.grants.select_related("user").order_by("user__username", "role")
        return render(request, "site/settings.html", {"details": details, "member": member, "grants": grants})
    return redirect("settings", ontology.slug)


@require_POST
@ontology_page(Ability.MANAGE)
def revoke_role(request: OntologyRequest, ontology: Ontology, grant_id: int) -> HttpResponse:
    if (
        ontology.grants.filter(pk=grant_id, user_id=request.user.pk or 0, role=Role.ADMIN)
        and not request.user.is_superuser
    ):
        raise InputError("You cannot take away your own admin role. Another admin can.")
    ontology.grants.filter(pk=grant_id).delete()
    return redirect("settings", ontology.slug)


@require_POST
@ontology_page(Ability.MANAGE)
def delete(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    if request.POST.get("slug", "").strip() != ontology.slug:
        messages.error(request, f"Nothing was deleted. To confirm, type “{ontology.slug}”.")
        return redirect("settings", ontology.slug)
    delete_ontology(ontology)
    messages.success(request, f"Deleted {ontology.name}.")
    return redirect("home")
