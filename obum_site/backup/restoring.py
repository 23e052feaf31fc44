"""Restoring a backup, all or nothing: the commit of one transaction decides."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import orjson
from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.db import DatabaseError, DataError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from django.utils import timezone

from core import audit
from core.errors import InputError
from core.models import Job
from core.storage import delete_folder
from obum_site.backup import archive, schema
from obum_site.backup.archive import Manifest, TableEntry
from obum_site.backup.databases import Database, database_of
from obum_site.backup.emptiness import require_empty
from obum_site.backup.files import BLOCK_BYTES, CACHE, placing
from obum_site.backup.rows import columns_of, load_rows
from ontology_admin.models import Ontology

Say = Callable[[str], None]
LAST_STEP = "Committing"


def restore(path: Path, say: Say = lambda step: None, *, keep_key: bool = False) -> Manifest:
    """`keep_key` keeps this installation's secret key, which ends the signed links that were sent out."""
    try:
        with archive.reading(path) as (zipped, manifest):
            _restore(zipped, manifest, path.name, say, keep_key=keep_key)
    except (OSError, DatabaseError, SuspiciousFileOperation) as error:
        cause = getattr(error, "strerror", None) or str(error).strip()
        raise InputError(f"Cannot restore {path}: {cause}. Nothing was changed.") from error
    return manifest


def _restore(zipped: ZipFile, manifest: Manifest, name: str, say: Say, *, keep_key: bool) -> None:
    models = schema.tables_of(schema.apps_after(manifest.migrations, name))
    _check_tables(manifest, models)
    key = settings.SECRET_KEY if keep_key else _usable_key(zipped, name)
    database = database_of(connection)
    # `undone` outlasts the transaction, so that a commit that fails also takes back the files and the key.
    with ExitStack() as undone, database.alone():
        replaced = _make_way(database, manifest)
        say("Checking the archive")
        if damaged := zipped.testzip():
            raise BadZipFile(f"{damaged} fails its checksum")
        say("Preparing the database")
        schema.migrate_to(set(manifest.migrations))
        with database.loading(models):
            say("Loading tables")
            for table, model in models.items():
                _load_table(database, zipped, model, manifest.tables[table])
            say("Building indexes")
        say("Storing files")
        undone.enter_context(placing(zipped, manifest.files)).add()
        schema.migrate_to_today()
        # As after a crash, the scheduler sends these again, and each kind of job is safe to repeat.
        Job.objects.filter(state__in=Job.UNFINISHED).update(state=Job.State.QUEUED, lease=timezone.now())
        detail = f"Restored the whole site from {name}, as it was at {manifest.created}."
        audit.record(audit.Action.RESTORE, detail, user=None)
        restored = set(map(str, Ontology.objects.values_list("uid", flat=True)))
        for uid in restored:  # a cache that outlived its database may be ahead of the archive
            delete_folder(f"{uid}/{CACHE}")
        undone.enter_context(_adopting(key))
        os.sync()  # the files reach the disk before the rows that name them
        say(LAST_STEP)
    with suppress(OSError):  # the restore stands, even if the old demo's file stays
        for uid in replaced - restored:
            delete_folder(uid)


def _check_tables(manifest: Manifest, models: dict[str, type[Model]]) -> None:
    expected = {table: set(columns_of(model)) for table, model in models.items()}
    if not expected or expected != {table: set(entry.columns) for table, entry in manifest.tables.items()}:
        raise BadZipFile("its tables are not those of its migrations")


def _usable_key(zipped: ZipFile, name: str) -> str:
    key = zipped.read(archive.SECRET_KEY).decode()
    if os.environ.get("OBUM_SECRET_KEY", "") not in ("", key):
        raise InputError(
            "OBUM_SECRET_KEY is not the archive's key, so links that were sent out would stop working. "
            f"Set it to what `unzip -p {name} {archive.SECRET_KEY}` prints, or accept that with --keep-key."
        )
    return key


def _make_way(database: Database, manifest: Manifest) -> set[str]:
    """Require an empty installation, no further migrated than the archive. Returns its demo's folder."""
    applied = MigrationRecorder(connection).applied_migrations()
    if not applied:
        return set()
    apps = schema.apps_after(list(applied), "The database")
    require_empty(apps)
    tables = schema.tables_of(apps)
    demo = tables.get(Ontology._meta.db_table)
    folders = set(map(str, demo._default_manager.values_list("uid", flat=True))) if demo else set()
    if not set(applied) <= set(manifest.migrations):
        database.drop([*tables, MigrationRecorder.Migration._meta.db_table])
    return folders


def _load_table(database: Database, zipped: ZipFile, model: type[Model], entry: TableEntry) -> None:
    table, counter = model._meta.db_table, model._meta.auto_field
    database.run(f"DELETE FROM {database.quote(table)}")  # the demo's rows, and any that a migration put in
    try:
        with zipped.open(archive.table_member(table)) as member:
            load_rows(model, entry.columns, BufferedReader(member, BLOCK_BYTES))  # type: ignore[type-var]
    except (orjson.JSONDecodeError, ValidationError, TypeError, IndexError) as error:
        raise BadZipFile(f"{table} is unreadable") from error
    except DataError as error:
        raise InputError(f"This database cannot hold a value of {table}: {str(error).strip()}") from error
    if (count := model._default_manager.count()) != entry.rows:
        raise BadZipFile(f"{table} has {count:,} rows of {entry.rows:,}")
    if counter:
        [(highest,)] = database.run(f"SELECT max({counter.column}) FROM {database.quote(table)}")
        if last_id := max(highest or 0, entry.last_id or 0):
            database.set_last_id(table, str(counter.column), last_id)


@contextmanager
def _adopting(key: str) -> Iterator[None]:
    """Make this the installation's secret key, unless the block fails."""
    if key == settings.SECRET_KEY:
        yield
        return
    try:
        _write_key(key)
        yield
    except BaseException:
        _write_key(settings.SECRET_KEY)
        raise


def _write_key(key: str) -> None:
    with archive.replacing(settings.DATA_DIR / "secret-key") as file:
        file.write(key.encode())
