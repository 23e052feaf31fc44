"""The people pages on a large simulated population: python -m benchmarks.people [PEOPLE]

Ordering is set beside SciPy's Ward clustering of all pairs with optimal leaf order. A step is the mean
distance between adjacent rows, so lower is better.
"""

import sys
import tempfile
from functools import partial
from typing import Any
from urllib.parse import urlencode

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from benchmarks.clocks import waited_for
from propagation.people.ordering import similar_adjacent
from tests.running_site import Site

BRANCHES, LEAVES, EVENTS_EACH = 20, 12, 5
LARGEST_FOR_ALL_PAIRS = 1000
CALLS: dict[str, tuple[str, dict[str, Any]]] = {
    "search": ("people", {"q": "p123"}),
    "list with activity": ("people", {"activity": 1, "limit": 25}),
    "cohorts": ("cohorts", {}),
    "heatmap": ("heatmap", {}),
    "heatmap, another measure": ("heatmap", {"measure": "branch"}),
    "heatmap, one branch": ("heatmap", {"concept": "b3"}),
    "a person's events": ("person/events", {"person": "p7"}),
    "a person's timeline": ("person/timeline", {"person": "p7"}),
    "distances, 300 concepts": ("distances", {"limit": 300}),
}


def compare_orderings(size: int) -> None:
    random = np.random.default_rng(size)
    rows = random.normal(0, 1, (12, 20))[random.integers(12, size=size)] + random.normal(0, 0.6, (size, 20))
    methods = {"as given": lambda: np.arange(size), "OBUM": lambda: similar_adjacent(rows)}
    if size <= LARGEST_FOR_ALL_PAIRS:
        methods["SciPy"] = lambda: leaves_list(linkage(rows, "ward", optimal_ordering=True))
    for name, method in methods.items():
        order, took = waited_for(method)
        step = np.linalg.norm(np.diff(rows[order], axis=0), axis=1).mean()
        print(f"{size:>9,} rows  {name:<9}{took:>8.0f} ms  step {step:.2f}")


def simulated_feedback(people: int) -> str:
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(people), EVENTS_EACH)
    favourite, other = random.integers(BRANCHES, size=people), random.integers(BRANCHES, size=len(person))
    branch = np.where(random.random(len(person)) < 0.6, favourite[person], other)
    leaf, month = random.integers(LEAVES, size=len(person)), random.integers(1, 13, size=len(person))
    rows = (f"p{p},b{b}-{n},2024-{m:02}-01" for p, b, n, m in zip(person, branch, leaf, month, strict=True))
    return "\n".join(["person,concept,time", *rows])


def time_calls(people: int) -> None:
    links = [f"b{b},top" for b in range(BRANCHES)]
    links += [f"b{b}-{n},b{b}" for b in range(BRANCHES) for n in range(LEAVES)]
    with tempfile.TemporaryDirectory() as folder, Site(folder).serving("--no-demo", "--workers", "1") as site:
        slug = site.add_ontology("tree.csv", "\n".join(["id,parent", "top,", *links]).encode())
        feedback = site.folder / "feedback.csv"
        feedback.write_text(simulated_feedback(people))
        site.command("import_table", slug, feedback)
        print(f"\n{people:,} people, {people * EVENTS_EACH:,} events: first call, then the same call again")
        for name, (path, query) in CALLS.items():
            call = partial(site.call, "GET", f"ontologies/{slug}/{path}/?{urlencode(query)}")
            (answer, first), (_, again) = waited_for(call), waited_for(call)
            ordered = f"  {answer['ordered']:,} people ordered" if "ordered" in answer else ""
            print(f"{name:<26}{first:>8.0f} ms{again:>8.0f} ms{ordered}")


if __name__ == "__main__":
    population = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    for rows_to_order in (300, LARGEST_FOR_ALL_PAIRS, population):
        compare_orderings(rows_to_order)
    time_calls(population)
