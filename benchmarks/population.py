"""Propagating for everyone, beside asking for one stored person's profile after the other.

    python -m benchmarks.population hp.obo [--people 100000] [--sources 20]

The people are simulated. Each measurement runs in a fresh process, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import os
import resource
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import django
import numpy as np

from benchmarks.clocks import stopwatch

SLUG = "benchmark"
PEOPLE_PER_FILE = 25_000
BASELINE_PEOPLE = 500


def fill(hierarchy: Path, people: int, sources: int) -> None:
    from django.core.management import call_command

    from core.tables import write_table
    from ontology_admin.access import ontology_named
    from ontology_admin.snapshot import snapshot_of
    from propagation.engine import warm_up
    from propagation.imports.jobs import import_table
    from propagation.profiles.setup import hierarchy_of

    warm_up()
    call_command("migrate", verbosity=0)
    call_command("import_ontology", SLUG, str(hierarchy))
    ontology = ontology_named(SLUG)
    snapshot, random = snapshot_of(ontology), np.random.default_rng(0)
    live = np.flatnonzero(hierarchy_of(snapshot).live)
    attributes = [(f"sim-{n}", f"group {n % 10}") for n in range(people)]
    import_table(ontology, "people.csv", write_table(["person", "group"], attributes, "csv"))
    for first in range(0, people, PEOPLE_PER_FILE):
        who = random.permutation(np.repeat(np.arange(first, min(first + PEOPLE_PER_FILE, people)), sources))
        pairs = zip(who.tolist(), random.choice(live, len(who)).tolist(), strict=True)
        rows = [(f"sim-{person}", snapshot.ids[concept]) for person, concept in pairs]
        import_table(ontology, f"events-{first}.csv", write_table(["person", "concept"], rows, "csv"))


def job() -> str:
    from core.jobs import create_job, run_here
    from propagation.models import Context
    from propagation.population.jobs import propagate

    elapsed = stopwatch()
    done = run_here(create_job(propagate, "Benchmark", {"context_id": Context.objects.get().pk}), quiet=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"The job: {done.result['people']:,} people in {elapsed()}, peak memory {peak:.0f} MB"


def one_by_one() -> str:
    from propagation.engine import rank
    from propagation.models import Context
    from propagation.profiles.groups import Group
    from propagation.profiles.setup import Setup

    context = Context.objects.get()
    setup, people = Setup.saved(context.ontology, context), context.ontology.people
    seconds = []
    for person in people.all()[:BASELINE_PEOPLE]:
        elapsed = stopwatch()
        rank(Group(setup, person).profile.interest, setup.scope.hierarchy, setup.scope.relevant, 10)
        seconds.append(elapsed().wall)
    return (
        f"One by one: {np.median(seconds) * people.count():.1f} s, from the median of {len(seconds)} people"
    )


def in_fresh_process(work: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), django.setup) as process:
        return process.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("hierarchy", type=Path)
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument("--sources", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="obum_site.settings", OBUM_DATA_DIR=folder)
        os.environ.update(DATABASE_URL="", REDIS_URL="")
        in_fresh_process(fill, options.hierarchy, options.people, options.sources)
        print(in_fresh_process(job))
        print(in_fresh_process(one_by_one))


if __name__ == "__main__":
    main()
