"""Taking a backup while the site runs."""

import re
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile

import orjson
from django.conf import settings
from django.db import connection, connections
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from django.utils import timezone

from core import audit
from core.errors import InputError
from core.models import AuditEntry
from obum_site.backup import archive
from obum_site.backup.archive import Manifest, TableEntry
from obum_site.backup.databases import Database, database_of
from obum_site.backup.files import Copies
from obum_site.backup.rows import columns_of, write_rows
from obum_site.backup.schema import apps_after, tables_of

# Tables that describe running processes are archived empty. Every other table is archived whole.
LEFT_OUT = {"django_session", "core_tally", "core_heartbeat", "deployment_agreement", "propagation_chunk"}
ATTEMPTS = 30
IN_ONTOLOGY_FOLDER = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/")


def back_up(path: Path, say: Callable[[str], None] = lambda step: None) -> Manifest:
    tables = connection.introspection.table_names()
    if "ontology_admin_ontology" not in tables:
        raise InputError("This installation holds nothing yet. Check OBUM_DATA_DIR and DATABASE_URL.")
    try:
        _check_target(path)
        with (
            archive.replacing(path) as draft,
            ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as zipped,
            TemporaryFile(dir=path.parent) as scratch,
            closing(connections.create_connection(connection.alias)) as reader,
        ):
            manifest = _write(zipped, database_of(reader), Copies(scratch), say)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    if AuditEntry._meta.db_table in tables:  # a database that awaits its upgrade may lack it
        audit.record(audit.Action.BACKUP, f"Backed up the whole site to {path.name}.", user=None)
    return manifest


def _check_target(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'obum.zip'}.")
    if path.resolve().is_relative_to(settings.MEDIA_ROOT):
        raise InputError(f"{path} lies among the files to be backed up. Choose another folder.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or archive.is_archive(path))):
        raise InputError(
            f"{path} exists and is not an OBUM backup, so it is left alone. Choose another name."
        )


def _write(zipped: ZipFile, database: Database, copies: Copies, say: Callable[[str], None]) -> Manifest:
    say("Copying files")
    _fix_moment(database, copies)
    created = timezone.now().isoformat(timespec="seconds")
    migrations = sorted(MigrationRecorder(database.connection).applied_migrations())
    models = tables_of(apps_after(migrations, "The database"))
    uids = database.run("SELECT uid FROM ontology_admin_ontology")
    say("Writing tables")
    tables = {table: _write_table(zipped, database, model) for table, model in models.items()}
    database.end_snapshot()

    say("Writing files")
    files = _without_strays(copies.names, {str(uid).replace("-", "") for (uid,) in uids})
    for name in files:
        with zipped.open(archive.file_member(name), "w", force_zip64=True) as member:
            copies.write(name, member)
    manifest = Manifest(created, database.connection.vendor, migrations, tables, files)
    zipped.writestr(archive.SECRET_KEY, settings.SECRET_KEY)
    zipped.writestr(archive.MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    return manifest


def _fix_moment(database: Database, copies: Copies) -> None:
    """Begin a snapshot between two looks at storage that agree, so that rows and files are of one moment.

    If files never rest, keep those of both looks: a spare file does no harm, as after a crash.
    """
    copies.catch_up()
    for _ in range(ATTEMPTS):
        copies.catch_up()
        database.begin_snapshot()
        if copies.catch_up():
            return
        database.end_snapshot()
        time.sleep(0.05)
    copies.catch_up()
    database.begin_snapshot()
    copies.catch_up(keep_deleted=True)


def _write_table(zipped: ZipFile, database: Database, model: type[Model]) -> TableEntry:
    table, counter = model._meta.db_table, model._meta.auto_field
    with zipped.open(archive.table_member(table), "w", force_zip64=True) as member:
        count = 0 if table in LEFT_OUT else write_rows(database.connection, model, member)
    last_id = database.last_id(table, str(counter.column)) if counter else None
    return TableEntry(list(columns_of(model)), count, last_id)


def _without_strays(names: list[str], uids: set[str]) -> list[str]:
    """Leaves out the folders of ontologies that are deleted."""
    return [
        name
        for name in names
        if not IN_ONTOLOGY_FOLDER.match(name) or name.partition("/")[0].replace("-", "") in uids
    ]
