"""Making an installation ready, after installing it and after each upgrade."""

import os
import secrets
import sys

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from obum_site.celery import declare_queue
from obum_site.deployment.agreement import forget_agreement, require_agreement
lazy from obum_site.compiling import compile_kernels


def prepare(*, with_demo: bool, adopt: bool = False) -> str:
    """Migrate and, the first time, make the account `admin`. Returns a sentence on how to sign in."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        print("Preparing the database…", file=sys.stderr)
        call_command("migrate", verbosity=0, interactive=False)
    if adopt:
        forget_agreement()
    require_agreement()
    if not settings.QUEUE_FILE.exists():
        declare_queue()
    if User.objects.exists():
        return "Sign in with your account. The command `changepassword admin` sets a new password for admin."
    return _set_up(with_demo=with_demo)


def _set_up(*, with_demo: bool) -> str:
    """The account comes last, so that an interrupted first start is repeated and no password is lost."""
    print("Compiling the engine…", file=sys.stderr)
    compile_kernels()
    if with_demo:
        print("Loading the demo…", file=sys.stderr)
        call_command("load_demo", verbosity=0)
    chosen = os.environ.get("OBUM_ADMIN_PASSWORD")
    password = chosen or secrets.token_urlsafe(12)
    User.objects.create_superuser("admin", password=password)
    if chosen:
        return "Sign in as admin with the password in OBUM_ADMIN_PASSWORD."
    return f"Sign in as admin with the password {password} (it is shown only this once)."
