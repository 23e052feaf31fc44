"""The tables as a set of migrations leaves them, which need not be as today's models have them."""

from collections.abc import Collection
from functools import cache
from typing import Any

from django.apps.registry import Apps
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from obum_site.backup.archive import newer_release

Migrations = Collection[tuple[str, str]]


def apps_after(migrations: Migrations, whose: str) -> Apps:
    if unknown := set(migrations) - set(MigrationLoader(None).graph.nodes):
        raise newer_release(whose, f"it has the migration {'.'.join(min(unknown))}")
    return _rendered(frozenset(migrations))


@cache
def _rendered(migrations: frozenset[tuple[str, str]]) -> Apps:
    return MigrationLoader(None).project_state(sorted(migrations)).apps


def tables_of(apps: Apps) -> dict[str, type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.managed and not model._meta.proxy}


def migrate_to(migrations: Migrations) -> bool:
    """Apply those of these migrations that are missing, in the caller's transaction. True if any was."""

    def settle(step: str, *_: Any) -> None:
        # PostgreSQL alters no table on which an earlier migration has left checks pending.
        if step == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, settle)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if (step[0].app_label, step[0].name) in migrations]
    if plan:
        executor.migrate([], plan=plan)
    return bool(plan)


def migrate_to_today() -> None:
    if migrate_to(set(MigrationLoader(None).graph.nodes)):
        emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)
