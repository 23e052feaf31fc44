"""Search and access logs on a large library: python -m benchmarks.library [ITEMS]

With OBUM_SAMPLE_DATA, items are the arxiv-cs abstracts, repeated; without it, simulated words with Zipf
frequencies. The baselines are a LIKE scan and, on SQLite, FTS5 scoring every match. DATABASE_URL may name an
empty PostgreSQL database.
"""

import csv
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import django
import numpy as np

from benchmarks.clocks import stopwatch

LOG_LINES = 200_000
REAL_QUERIES = ["unification", "quantum error correction", '"neural network"', "algorithm", "we", "optim*"]
SIMULATED_QUERIES = ["w5000", "w40 w50 w60", '"w2 w3"', "w60", "w1", "w12*"]

Row = tuple[str, str, str]  # concept, title and text


def real_library(folder: Path) -> tuple[bytes, list[Row], str]:
    with (folder / "items.csv").open(encoding="utf-8") as file:
        rows = [(row["concept"], row["title"], row["text"]) for row in csv.DictReader(file)]
    return (folder / "concepts.csv").read_bytes(), rows, "cs.LG"


def simulated_library() -> tuple[bytes, list[Row], str]:
    words = np.random.default_rng(1).zipf(1.2, (20_000, 150)) % 50_000
    texts = [[f"w{word}" for word in row] for row in words]
    concepts = "id,parent\ntop,\n" + "".join(f"c{number},top\n" for number in range(50))
    rows = [(f"c{at % 50}", " ".join(text[:8]), " ".join(text[8:])) for at, text in enumerate(texts)]
    return concepts.encode(), rows, "c7"


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[Any, str]:
    """The result, and the median of the clock and of this process's CPU time."""
    times = []
    for _ in range(repeats):
        elapsed = stopwatch()
        result = work()
        times.append(elapsed())
    clock, cpu = 1000 * np.median(times, axis=0)
    return result, f"{clock:>6.0f} ms ({cpu:>5.0f} CPU)"


def time_searches(ontology: Any, queries: list[str], topic: str) -> None:
    from django.db import connection

    from recommender.library import search_items

    def score_all(query: str) -> None:
        with connection.cursor() as cursor:
            cursor.execute("SELECT rowid FROM item_search(%s) ORDER BY rank LIMIT 20", [query])

    print(f"first search{timed(partial(search_items, ontology, queries[0]))[1]}")
    print(f"LIKE scan   {timed(ontology.items.filter(text__icontains=queries[0]).count)[1]}")
    for query in ["", *queries]:
        found, took = timed(partial(search_items, ontology, query), 7)
        in_topic = timed(partial(search_items, ontology, query, topic=topic), 7)[1]
        line = f"{query:<26}{found.total:>8,} hits{took}   in a topic{in_topic}"
        if query and connection.vendor == "sqlite":
            line += f"   FTS5 scoring all{timed(partial(score_all, query), 3)[1]}"
        print(line)


def time_log(ontology: Any, size: int) -> None:
    from django.core.files.base import ContentFile

    from core.jobs import run_here
    from recommender.library.watching import start_logs

    pages = np.random.default_rng(2).zipf(1.3, LOG_LINES) % (2 * size)
    log = "".join(
        f"{1700000000 + at}.000 9 192.0.2.1 TCP_MISS/200 99 GET http://example.org/{page} u{at % 500} - -\n"
        for at, page in enumerate(pages)
    )
    job = start_logs(ontology, [ContentFile(log.encode(), "simulated.log")], add_people=True, queue=False)
    job, took = timed(partial(run_here, job, quiet=True))
    print(f"a simulated log of {LOG_LINES:,} lines, {job.result['events']:,} matched{took}")


def main(size: int) -> None:
    from django.core.files.base import ContentFile
    from django.core.management import call_command

    from core.jobs import run_here
    from core.tables import write_table
    from ontology_admin.creating import create_ontology
    from ontology_admin.models import Ontology
    from propagation.imports import import_table

    samples = os.environ.get("OBUM_SAMPLE_DATA")
    concepts, rows, topic = real_library(Path(samples, "people/arxiv-cs")) if samples else simulated_library()
    call_command("migrate", verbosity=0)
    run_here(create_ontology("large", [ContentFile(concepts, "concepts.csv")], queue=False), quiet=True)
    ontology = Ontology.objects.get(slug="large")
    items = ((f"i{at}", f"http://example.org/{at}", *row) for at, row in zip(range(size), cycle(rows)))
    table = write_table(["item", "url", "concept", "title", "text"], items, "csv")
    print(f"import and index {size:,} items{timed(partial(import_table, ontology, 'items.csv', table))[1]}")
    time_searches(ontology, REAL_QUERIES if samples else SIMULATED_QUERIES, topic)
    time_log(ontology, size)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"OBUM_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "obum_site.settings"}
        django.setup()
        main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
