"""Times exports and measures their memory, beside Python's csv module on one plain query of the same events.

python -m benchmarks.exports [--events N …]. All events are simulated. Each export runs in a fresh process,
and its memory is how far that process's peak rose above the peak of starting up.
"""

import argparse
import csv
import os
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import django

from benchmarks.clocks import stopwatch
from benchmarks.imports import CONCEPTS, make_ontology, simulated_rows

CASES: list[tuple[str, str, dict[str, Any]]] = [
    ("baseline", "csv", {}),
    ("events", "csv", {}),
    ("events", "csv", {"pseudonyms": True}),
    ("events", "jsonl", {}),
    ("events", "xlsx", {}),
    ("profiles", "csv", {}),
    ("profiles", "turtle", {}),
]


def load(slug: str, count: int) -> None:
    from django.core.management import call_command

    from propagation.imports import import_table

    call_command("migrate", verbosity=0)
    links = "".join(f"c{n},c{(n - 1) // 8}\n" for n in range(1, CONCEPTS))
    content = "\n".join(["person,concept,action,time", *map(",".join, simulated_rows(count, seed=0))])
    import_table(make_ontology(slug, f"id,parent\nc0,\n{links}".encode()), "events.csv", content.encode())


def baseline(ontology: Any) -> int:
    """Concepts stay keys and times stay numbers, in no order, and text is not guarded."""
    from propagation.models import Event

    fields = (
        "person__ident",
        "concept",
        "item__ident",
        "action",
        "value",
        "rating",
        "low",
        "high",
        "quality",
    )
    rows = Event.objects.published(ontology.pk).values_list(*fields, "time", "fingerprint")
    with tempfile.TemporaryFile("w+", newline="") as file:
        csv.writer(file).writerows(rows.iterator())
        return file.tell()


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(slug: str, kind: str, as_format: str, options: dict[str, Any]) -> str:
    from core.jobs import run_here
    from obum_site.exports.jobs import start_export
    from ontology_admin.access import ontology_named

    ontology = ontology_named(slug)
    memory, elapsed = peak_megabytes(), stopwatch()
    if kind == "baseline":
        size = baseline(ontology)
    else:
        export = start_export(ontology, kind, as_format, options, queue=False)
        assert export.job
        run_here(export.job, quiet=True)
        export.refresh_from_db()
        size = export.about["bytes"]
    wall, cpu = elapsed()
    times = f"{wall:6.1f} s  ({cpu:5.1f} s of CPU)"
    sizes = f"{peak_megabytes() - memory:4.0f} MB more memory  {size / 1e6:6.1f} MB file"
    return f"{' '.join([kind, as_format, *options]):<26}{times}  {sizes}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, nargs="+", default=[100_000, 1_000_000])
    for count in parser.parse_args().events:
        print(f"{count:,} events")
        with tempfile.TemporaryDirectory() as folder:
            os.environ.update(OBUM_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="obum_site.settings")
            with ProcessPoolExecutor(1, get_context("spawn"), django.setup, max_tasks_per_child=1) as fresh:
                fresh.submit(load, f"simulated-{count}", count).result()
                for case in CASES:
                    print(fresh.submit(measure, f"simulated-{count}", *case).result(), flush=True)


if __name__ == "__main__":
    main()
