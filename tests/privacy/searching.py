"""Looking for words in everything that a site has stored."""

import gzip
import io
import subprocess
import zipfile
from pathlib import Path

from django.conf import settings
from django.db import connection


def contents(name, data):
    """The bytes, and those of everything packed in them."""
    yield name, data
    if data.startswith(b"\x1f\x8b"):
        yield from contents(name, gzip.decompress(data))
    elif data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                yield from contents(f"{name}!{member}", archive.read(member))


def _read(path):
    """Closing a file here would drop the locks that this process holds on the database."""
    if "sqlite3" in path.name:
        return subprocess.run(["cat", path], capture_output=True, check=True).stdout
    return path.read_bytes()


def _tables():
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            yield f"table {table}", repr(cursor.fetchall()).encode()
        if connection.vendor == "postgresql":
            cursor.execute("SELECT most_common_vals::text, histogram_bounds::text FROM pg_stats")
            yield "table pg_stats", repr(cursor.fetchall()).encode()


def places_with(*words):
    """Files by their path, in any letter case and in UTF-8, -16 or -32, and tables by their name."""
    root = Path(settings.DATA_DIR)
    database = Path(connection.settings_dict["NAME"])
    paths = [*root.rglob("*"), *(database.parent.glob("*.sqlite3*") if connection.vendor == "sqlite" else ())]
    files = [(str(path), _read(path)) for path in paths if path.is_file()]
    spellings = [word.lower().encode(code) for word in words for code in ("utf-8", "utf-16-le", "utf-32-le")]
    return {
        name
        for stored in (*files, *_tables())
        for name, data in contents(*stored)
        if any(map((name.encode() + data).lower().__contains__, spellings))
    }
