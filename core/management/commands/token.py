from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand

from core.errors import InputError
from core.models import Token
from core.tokens import issue_token


class Command(BaseCommand):
    help = "Print a new API token for an account."
    requires_system_checks = []
    requires_migrations_checks = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="Made by command", help="shown in the list of tokens")
        parser.add_argument("--scope", choices=Token.Scope.values, default=Token.Scope.ALL)
        parser.add_argument("--days", type=int, help="days until it expires (default: never)")

    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(username=options["username"]).first()
        if user is None:
            raise InputError(f"There is no account named “{options['username']}”.")
        self.stdout.write(issue_token(user, options["name"][:100], options["scope"], options["days"]))
