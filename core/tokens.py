"""Issuing API tokens, and signing in with them."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
lazy from rest_framework.views import APIView

from core.errors import InputError
from core.models import Token
from core.prepared import Prepared

MOST_DAYS = 36_500


def issue_token(user: User, name: str, scope: str = Token.Scope.ALL, days: int | None = None) -> str:
    """Store a new token's hash, and return the token, which cannot be recovered later."""
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise InputError(f"A token lasts from 1 to {MOST_DAYS:,} days.")
    if not user.is_active:
        raise InputError(f"The account “{user}” is switched off.")
    secret = f"obum_{secrets.token_urlsafe(32)}"
    expires = timezone.now() + timedelta(days=days) if days else None
    Token.objects.create(user=user, name=name, scope=scope, expires=expires, digest=digest_of(secret))
    return secret


def digest_of(secret: str) -> str:
    """What is stored in place of a random secret."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@Prepared
def _tokens_with(digest: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=digest)


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = _tokens_with.one(digest_of(secret.strip()))
        if token is None:
            raise AuthenticationFailed("This token is unknown or was revoked.")
        if not token.user.is_active:
            raise AuthenticationFailed("This token's account is switched off.")
        if token.expires and token.expires <= timezone.now():
            raise AuthenticationFailed("This token has expired.")
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class SignedInWithinScope(BasePermission):
    """A view admits narrower tokens by `token_scope = "feedback"`, or `"read"` if its POST only reads."""

    message = "This token's scope does not cover this call."

    def has_permission(self, request: Request, view: APIView) -> bool:
        if not request.user.is_authenticated:
            return False
        scope = request.auth.scope if isinstance(request.auth, Token) else Token.Scope.ALL
        if scope == Token.Scope.READ and request.method in SAFE_METHODS:
            return True
        return scope in (Token.Scope.ALL, getattr(view, "token_scope", None))
