"""An account's own pages."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.http import require_POST

from core.models import Token
from core.throttle import Throttle, address_of
from core.tokens import issue_token

WRONG_PASSWORDS = Throttle("sign-in", most=10, seconds=600)


class SignInForm(AuthenticationForm):
    """Counts by account and address together, so that a stranger elsewhere cannot lock anyone out."""

    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        caller = f"{address_of(self.request)} {self.cleaned_data.get('username', '')}"
        if wait := WRONG_PASSWORDS.hit(caller):
            raise forms.ValidationError(f"Too many wrong passwords. Try again in {wait // 60 + 1} min.")
        cleaned = super().clean()
        if self.get_user():
            WRONG_PASSWORDS.forgive(caller)
        return cleaned


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100)
    scope = forms.ChoiceField(choices=Token.Scope.choices)
    days = forms.IntegerField(label="Days until it expires", required=False, min_value=1, max_value=36500)


def tokens(request: HttpRequest) -> HttpResponse:
    assert request.user.is_authenticated
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        form, secret = TokenForm(), issue_token(request.user, **form.cleaned_data)
    context = {"form": form, "secret": secret, "tokens": request.user.tokens.order_by("-pk")}
    return render(request, "core/tokens.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    assert request.user.is_authenticated
    request.user.tokens.filter(pk=token_id).delete()
    return redirect("tokens")


class ChangePassword(SuccessMessageMixin, PasswordChangeView):
    template_name = "core/password.html"
    success_url = reverse_lazy("home")
    success_message = "Your password is changed."
