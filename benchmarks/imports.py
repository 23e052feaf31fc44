"""Times imports, API batches and undo, beside the bare database insert of as many rows.

python -m benchmarks.imports [--events N]. DATABASE_URL may name an empty PostgreSQL database, and
OBUM_SAMPLE_DATA adds complete-journey. All other events are simulated.
"""

import argparse
import json
import os
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command

CONCEPTS = 5000
PEOPLE = 20_000
CALLS = 50


@contextmanager
def timed(title: str) -> Iterator[None]:
    start, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{title:<58}{time.perf_counter() - start:6.2f} s  ({time.process_time() - cpu:.2f} s of CPU)")


@contextmanager
def scratch_site() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(OBUM_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="obum_site.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        yield


def make_ontology(slug: str, content: bytes) -> Any:
    from django.core.files.base import ContentFile

    from core.jobs import run_here
    from ontology_admin.access import ontology_named
    from ontology_admin.creating import create_ontology

    run_here(create_ontology(slug, [ContentFile(content, "concepts.csv")], queue=False), quiet=True)
    return ontology_named(slug)


def simulated_rows(count: int, seed: int) -> Iterator[tuple[str, str, str, str]]:
    """People in no order and a new time in every row, which is the slow case."""
    pick, start = random.Random(seed), datetime(2024, 1, 1)
    for row in range(count):
        moment = (start + timedelta(seconds=row * 7 + seed)).isoformat()
        yield (
            f"p{pick.randrange(PEOPLE)}",
            f"c{pick.randrange(CONCEPTS)}",
            pick.choice(["view", "buy"]),
            moment,
        )


def real_data(folder: Path) -> None:
    from propagation.imports import import_table, undo_import

    ontology = make_ontology("journey", (folder / "concepts.csv").read_bytes())
    batches = []
    for name in "items.csv", "events.csv", "events.csv":
        with timed(f"complete-journey: {name}{' again' if len(batches) == 2 else ''}"):
            batches.append(import_table(ontology, name, (folder / name).read_bytes()))
    with timed("complete-journey: undo the first events.csv"):
        undo_import(batches[1])


def bare_insert(ontology: Any, count: int) -> None:
    from django.db import transaction

    from core.bulk import insert_rows
    from propagation.models import Batch, Event

    pick = random.Random(0)
    with transaction.atomic():
        batch = Batch.objects.create(ontology=ontology)
        rows = [(batch.pk, pick.randrange(PEOPLE), "view", row, pick.getrandbits(63)) for row in range(count)]
        with timed(f"baseline: insert {count:,} ready rows, uncommitted"):
            insert_rows(Event, ("batch", "person", "action", "time", "fingerprint"), rows)
        transaction.set_rollback(True)


def api_batches(ontology: Any) -> None:
    from django.contrib.auth.models import User
    from django.test import Client

    from core.tokens import issue_token

    token = issue_token(User.objects.create_superuser("benchmark"), "benchmark")
    client = Client(headers={"Authorization": f"Bearer {token}", "Host": "localhost"})
    client.get("/healthz")  # loads the views, as a web process does when it starts
    for size, has_ids in (1000, False), (1000, True), (1, True):
        keys, times = ("person", "concept", "action", "time", "id")[: 4 + has_ids], []
        for call in range(CALLS):
            rows = enumerate(simulated_rows(size, seed=call + 1))
            body = json.dumps(
                [dict(zip(keys, (*row, f"{size}-{call}-{n}"), strict=False)) for n, row in rows]
            )
            start = time.perf_counter()
            answer = client.post(f"/api/v1/ontologies/{ontology.slug}/feedback/", body, "application/json")
            times.append((time.perf_counter() - start) * 1000)
            assert answer.json()["accepted"] == size
        title = f"API, batches of {size:,} {'with' if has_ids else 'without'} ids"
        middle, mean = statistics.median(times), statistics.mean(times)
        print(f"{title:<58}{middle:6.1f} ms median, {mean:.1f} mean, {max(times):.1f} worst")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    count = parser.parse_args().events
    with scratch_site():
        from propagation.imports import import_table

        if samples := os.environ.get("OBUM_SAMPLE_DATA"):
            real_data(Path(samples) / "people" / "complete-journey")
        links = "".join(f"c{n},c{(n - 1) // 8}\n" for n in range(1, CONCEPTS))
        ontology = make_ontology("simulated", f"id,parent\nc0,\n{links}".encode())
        content = "\n".join(
            ["person,concept,action,time", *map(",".join, simulated_rows(count, seed=0))]
        ).encode()
        bare_insert(ontology, count)
        with timed(f"{count:,} simulated events from CSV"):
            import_table(ontology, "events.csv", content)
        api_batches(ontology)


if __name__ == "__main__":
    main()
