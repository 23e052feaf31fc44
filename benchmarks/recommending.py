"""Speed and accuracy of the recommenders.

    python -m benchmarks.recommending speed [--items 100000] [--people 10000] [--events 50]
    python -m benchmarks.recommending accuracy [FOLDER]

`speed` uses a simulated library in a scratch database, beside asking that database for the most read unseen
items. `accuracy` runs the temporal protocol on FOLDER's (by default $OBUM_SAMPLE_DATA/people) real logs.
"""

import argparse
import os
import resource
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.clocks import stopwatch
from benchmarks.population import SLUG, in_fresh_process

BRANCHES, TOPICS = 40, 2000
ASKED_PEOPLE = 40


def fill(folder: Path, items: int, people: int, events: int) -> None:
    from django.core.management import call_command

    from core.tables import write_table
    from ontology_admin.access import ontology_named
    from propagation.engine import warm_up
    from propagation.imports.jobs import import_table

    warm_up()
    call_command("migrate", verbosity=0)
    links = [(f"b{n}", "top") for n in range(BRANCHES)] + [
        (f"t{n}", f"b{n % BRANCHES}") for n in range(TOPICS)
    ]
    (folder / "topics.csv").write_bytes(write_table(["id", "parent"], [("top", ""), *links], "csv"))
    call_command("import_ontology", SLUG, str(folder / "topics.csv"))
    ontology, random = ontology_named(SLUG), np.random.default_rng(0)
    tagged = [(n, n % TOPICS) for n in range(items)] + [(n, n * 7 % TOPICS) for n in range(1, items, 2)]
    rows = [(f"i{n}", f"t{topic}", f"Item {n}", 1990 + n % 35) for n, topic in tagged]
    import_table(ontology, "items.csv", write_table(["item", "concept", "title", "year"], rows, "csv"))
    who = random.permutation(np.repeat(np.arange(people), events))
    # Each person keeps to one branch, in which low numbers are the popular ones.
    what = (random.random(len(who)) ** 3 * (items // BRANCHES)).astype(int) * BRANCHES + who % BRANCHES
    log = [
        (f"sim-{p}", f"i{i}", "like", 1_700_000_000 + n)
        for n, (p, i) in enumerate(zip(who, what, strict=True))
    ]
    import_table(ontology, "events.csv", write_table(["person", "item", "action", "time"], log, "csv"))


def daily() -> str:
    from core.jobs import create_job, run_here
    from ontology_admin.access import ontology_named
    from recommender.recommending.daily import daily_run

    job = create_job(daily_run, "Benchmark", {"ontology_id": ontology_named(SLUG).pk})
    elapsed = stopwatch()
    people = run_here(job, quiet=True).result["people"]
    times = elapsed()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"The daily run: {people:,} people in {times}, peak memory {peak:.0f} MB"


def requests() -> str:
    from django.db.models import Count

    from ontology_admin.access import ontology_named
    from propagation.imports import add_feedback
    from propagation.models import Event
    from recommender.ranking import METHODS
    from recommender.recommending import recommend, rerank

    ontology = ontology_named(SLUG)
    people, keys = (
        list(ontology.people.all()[:ASKED_PEOPLE]),
        list(ontology.items.values_list("pk", flat=True)[:100]),
    )

    def by_sql(person: Any) -> None:
        unseen = Event.objects.exclude(item__in=person.events.values("item"))
        list(unseen.values("item").annotate(readers=Count("pk")).order_by("-readers")[:10])

    def line(title: str, ask: Callable[[Any], Any], count: int = ASKED_PEOPLE) -> str:
        """Each person has just given feedback, so no profile is cached."""
        times = []
        for person in people[:count]:
            add_feedback(ontology, [{"person": person.ident, "item": "i0", "action": "view"}])
            elapsed = stopwatch()
            ask(person)
            times.append(1000 * np.array(elapsed()))
        return "{:<42}{:>8.1f}{:>8.1f}".format(title, *np.median(times, axis=0))

    lines = [f"{'Median milliseconds':<42}{'wall':>8}{'CPU':>8}"]
    lines.append(line("A process's first recommendation", partial(recommend, ontology), 1))
    lines += [line(name, partial(recommend, ontology, method=name)) for name in METHODS]
    lines.append(line("Re-ranking 100 items", lambda person: rerank(ontology, person, keys)))
    return "\n".join([*lines, line("The most read unseen items, by SQL", by_sql, 3)])


def speed(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="obum_site.settings", OBUM_DATA_DIR=folder)
        os.environ.update(DATABASE_URL="", REDIS_URL="")
        in_fresh_process(fill, Path(folder), options.items, options.people, options.events)
        print(in_fresh_process(daily), flush=True)
        print(in_fresh_process(requests))


def accuracy(options: argparse.Namespace) -> None:
    from benchmarks.accuracy import DEFAULTS, load
    from studies.evaluation.design import Design
    from studies.evaluation.experiment import Experiment
    from studies.evaluation.recommenders import score_recommenders
    from studies.evaluation.summary import summarise
    from studies.item_years import read_years

    folder = options.folder or Path(os.environ["OBUM_SAMPLE_DATA"]) / "people"
    nber, items = load(folder / "nber"), str(folder / "nber/items.csv")
    logs = {
        "complete-journey": load(folder / "complete-journey"),
        "nber": replace(nber, years=read_years(items)),
        "nber without years": nber,
    }
    for name, data in logs.items():
        experiment = Experiment.plan(data, Design("temporal", on_items=True, sample=10_000))
        result = summarise(score_recommenders(experiment, DEFAULTS, curve=False))
        print(f"{name}: nDCG@10 of {result['facts']['scored']:,} people")
        for each in result["contenders"]:
            own, gap = each["measures"]["ndcg"], each["differences"].get("ranked", {}).get("ndcg")
            against = f"; against ranked {gap['low']:+.4f} to {gap['high']:+.4f}" if gap else ""
            print(f"  {each['title']:<16}{own['mean']:.4f} ({own['low']:.4f} to {own['high']:.4f}){against}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["speed", "accuracy"])
    parser.add_argument("folder", type=Path, nargs="?")
    for name, usual in {"items": 100_000, "people": 10_000, "events": 50}.items():
        parser.add_argument(f"--{name}", type=int, default=usual)
    options = parser.parse_args()
    (speed if options.what == "speed" else accuracy)(options)


if __name__ == "__main__":
    main()
