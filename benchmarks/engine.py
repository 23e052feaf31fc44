"""Times the engine beside SciPy's Dijkstra: python -m benchmarks.engine [--people N] ONTOLOGY..."""

import argparse
import resource
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ontology_admin.formats import read_files
from propagation.engine import (
    AS_PUBLISHED,
    EventLog,
    Hierarchy,
    Parameters,
    Scope,
    gather,
    make_model,
    rank,
    warm_up,
)
from propagation.engine.arrays import Floats, Ints, owners


def report(name: str, work: Callable[[], object], repeats: int = 9) -> float:
    """Print and return the median time."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    print(f"  {name:<60}{statistics.median(times) * 1000:>10.2f} ms")
    return statistics.median(times)


def simulated_log(scope: Scope, people: int, each: int) -> EventLog:
    """Every person acts on `each` concepts drawn evenly, which gives a cohort the most distinct sources."""
    generator, size = np.random.default_rng(0), people * each
    candidates = np.flatnonzero(scope.level > 0)
    concepts = generator.choice(candidates, size, replace=people > 1 or each > len(candidates))
    absent = np.full(size, np.nan)
    return EventLog(
        np.arange(size) % people, concepts, np.full(size, -1), np.zeros(size, np.int64), [""],
        generator.uniform(0.1, 3, size), absent, absent, absent, np.zeros(size), people,
    )  # fmt: skip


def dijkstra_baseline(scope: Scope, sources: Ints, parameters: Parameters) -> Callable[[Floats], Floats]:
    """Propagation by shortest paths on an upward copy of the graph joined to a downward copy."""
    layout, size = scope.layout, scope.layout.size
    child, parent, nodes = owners(layout.parent_start), layout.parent, np.arange(size)
    length = scope.lengths(parameters.c)[layout.tier[parent]]
    ends = np.concatenate([child, nodes, parent + size]), np.concatenate([parent, nodes + size, child + size])
    graph = csr_array((np.concatenate([length, np.zeros(size), length]), ends), shape=(2 * size, 2 * size))

    def propagate(sensed: Floats) -> Floats:
        arrives = np.exp(-parameters.k * dijkstra(graph, indices=scope.node[sources])[:, size:])
        arrives[np.arange(len(sources)), scope.node[sources]] = 0
        return (sensed @ arrives / len(sources))[scope.node] * scope.relevant

    return propagate


def one_person(scope: Scope) -> None:
    log, parameters = simulated_log(scope, 1, 100), Parameters(k=1.3, c=1.4)
    evidence = gather(log, scope, parameters)

    def call(**changes: object) -> Floats:
        return make_model(scope, parameters.replace(**changes)).profile(evidence, 0).interest

    model = make_model(scope, parameters)
    profile, baseline = model.profile(evidence, 0), dijkstra_baseline(scope, evidence.concept, parameters)
    sensed = profile.sensed[evidence.concept]
    theirs = report("100 sources: SciPy Dijkstra", lambda: baseline(sensed), 3)
    ours = report("100 sources: one call with new k and c", call, 201)
    error = np.abs(baseline(sensed) - profile.propagated).max()
    print(f"    {theirs / ours:.0f} times faster; largest difference {error:.0e}")
    report("100 sources: with max_p 2", lambda: call(max_p=2))
    report("100 sources: with max_p 5", lambda: call(max_p=5))
    report("100 sources: as published", lambda: call(**AS_PUBLISHED))
    report("gather 100 events", lambda: gather(log, scope, parameters), 51)
    report("rank the top 50", lambda: rank(profile.interest, scope.hierarchy, scope.relevant, 50))
    report("explain one concept", lambda: model.explain(evidence, 0, log.concept[0]))


def population(scope: Scope, people: int) -> None:
    log, cohort = simulated_log(scope, max(people, 21_500), 20), np.arange(10_000)
    evidence, first = gather(log, scope, Parameters()), log.take(slice(430_000))
    report("gather 430,000 events", lambda: gather(first, scope, Parameters()))
    variants = {
        "defaults": {},
        "max_p 2": {"max_p": 2},
        "max_p 5": {"max_p": 5},
        "as published": AS_PUBLISHED,
    }
    for name, settings in variants.items():
        model = make_model(scope, Parameters(**settings))
        report(f"mean of 10,000 people: {name}", lambda model=model: model.profile(evidence, cohort), 1)
    model = make_model(scope, Parameters())
    report("200 people × 100 concepts", lambda: model.matrix(evidence, cohort[:200], log.concept[:100]))
    report(f"top 20 of {people:,} people", lambda: model.top(evidence, np.arange(people), 20), 1)


def measure(path: Path, people: int) -> None:
    records = read_files([path]).concepts
    hierarchy = Hierarchy.from_records(records.values())
    index, ids = hierarchy.index, hierarchy.ids
    links = np.array([(index[name], index[parent]) for name in ids for parent in records[name].parents])
    scope = Scope(hierarchy)
    print(f"{path.name}: {scope.relevant.sum():,} concepts, {scope.layout.core:,} in the core")
    report("build hierarchy and scope", lambda: Scope(Hierarchy(ids, links, deprecated=~hierarchy.live)))
    one_person(scope)
    population(scope, people)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ontologies", nargs="+", type=Path)
    parser.add_argument("--people", type=int, default=100_000, help="simulated people in the top lists")
    arguments = parser.parse_args()
    warm_up()
    for path in arguments.ontologies:
        measure(path, arguments.people)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
