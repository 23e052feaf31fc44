"""Times `backup` and `restore` on simulated events, beside SQLite's own copy of the database, gzipped.

python -m benchmarks.backup [--events N] [--postgresql]. A writer commits throughout the backup.
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from tests.running_site import ROOT, Site
from tests.services import postgres

OBUM = [sys.executable, str(ROOT / "manage.py")]
PEOPLE = 100_000
CONCEPTS = 5000


def fill(site: Site, events: int) -> Path:
    """People in no order, and a random fingerprint and a time of its own in every event."""
    concepts, people = site.folder / "concepts.csv", site.folder / "people.csv"
    concepts.write_text("id,parent\nc0,\n" + "".join(f"c{n},c{(n - 1) // 8}\n" for n in range(1, CONCEPTS)))
    people.write_text("person,region\n" + "".join(f"p{n},r{n % 10}\n" for n in range(PEOPLE)))
    site.command("migrate")
    site.command("import_ontology", "large", concepts)
    site.command("import_table", "large", people)
    path = site.folder / "data" / "obum.sqlite3"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA cache_size = -1000000")
        database.execute(
            f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {events}) "
            "INSERT INTO propagation_event (batch_id, person_id, concept, action, value, time, fingerprint) "
            f"SELECT 1, 1 + abs(random()) % {PEOPLE}, abs(random()) % {CONCEPTS}, "
            "iif(random() > 0, 'view', 'buy'), 1, 1.7e9 + i * 3.1, random() FROM n"
        )
    return path


def measure(title: str, command: list[str], site: Site, meanwhile: Callable[[], None] | None = None) -> None:
    start = time.perf_counter()
    process = subprocess.Popen(command, env=site.environment, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if meanwhile:
            meanwhile()
        time.sleep(0.05)
    _, process.returncode, used = ended
    assert not process.returncode, title
    cpu, seconds = used.ru_utime + used.ru_stime, time.perf_counter() - start
    print(
        f"{title:<34}{seconds:7.1f} s ({cpu:.1f} s of CPU), {used.ru_maxrss / 1024:.0f} MB of memory",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--postgresql", action="store_true", help="also start a server, and use it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        site, archive, waits = Site(folder / "first"), f"{folder}/backup.zip", []
        path = fill(site, options.events)
        print(f"{options.events:,} events in {path.stat().st_size / 1e6:,.0f} MB", flush=True)
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as writer:

            def write() -> None:
                start = time.perf_counter()
                writer.execute("UPDATE propagation_feedbackstate SET version = version + 1")
                waits.append(time.perf_counter() - start)

            measure("backup of SQLite", [*OBUM, "backup", archive], site, write)
        print(f"  {Path(archive).stat().st_size / 1e6:,.0f} MB; slowest write: {max(waits):.3f} s")
        copy = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).backup(sqlite3.connect(sys.argv[2]))"
        script = ['"$0" -c "$1" "$2" "$3" && gzip -1 "$3"', sys.executable, copy, str(path), f"{folder}/copy"]
        measure("baseline: SQLite's copy, gzip -1", ["sh", "-c", *script], site)
        print(f"  {(folder / 'copy.gz').stat().st_size / 1e6:,.0f} MB")
        measure("restore into SQLite", [*OBUM, "restore", archive], Site(folder / "second"))
        if options.postgresql:
            with postgres() as url:
                third = Site(folder / "third", DATABASE_URL=url)
                measure("restore into PostgreSQL", [*OBUM, "restore", archive], third)
                measure("backup of PostgreSQL", [*OBUM, "backup", archive], third)


if __name__ == "__main__":
    main()
