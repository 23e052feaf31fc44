"""Times the workload of Cena et al. (37 concepts, 231 people, 2,772 ratings) against their method.

python -m benchmarks.paper. DATABASE_URL may name an empty PostgreSQL database. The ratings are simulated.

The baseline finds distances by Floyd–Warshall. For each event it then stores the event, reads the person's
row for its concept, and updates their row for every concept, as the paper's Algorithm 2 does. It keeps the
mean of equation 6 as a sum and a count, so its results must equal those of the preset “as published”.
Both sides begin with a stored hierarchy, and end with every event durable and every interest in hand.
"""

import math
import random
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from django.db import connection, transaction

from benchmarks.imports import make_ontology, scratch_site

CONCEPTS, PEOPLE, RATINGS_EACH = 37, 231, 12
BRANCHES, HIGHEST_RATING = 3, 5
C, K, SIGMA = 3, 1, 0.5
REPEATS = 5
PARENT = {child: (child - 1) // BRANCHES for child in range(1, CONCEPTS)}

Rating = tuple[int, int, int]  # person, concept, rating
Boundary = Callable[[], AbstractContextManager[Any]]


class Timed(NamedTuple):
    seconds: float
    processor_seconds: float
    interests: Any


def timed(work: Callable[[], Any]) -> Timed:
    start, processor = time.perf_counter(), time.process_time()
    interests = work()
    return Timed(time.perf_counter() - start, time.process_time() - processor, interests)


def simulated_ratings() -> list[Rating]:
    pick = random.Random(0)
    return [
        (person, concept, pick.randint(1, HIGHEST_RATING))
        for person in range(PEOPLE)
        for concept in pick.sample(list(PARENT), RATINGS_EACH)
    ]


def level(concept: int) -> int:
    return 1 + level(PARENT[concept]) if concept else 0


def floyd_warshall() -> list[list[float]]:
    concepts = range(CONCEPTS)
    distance = [[0 if a == b else math.inf for b in concepts] for a in concepts]
    for child, parent in PARENT.items():
        distance[child][parent] = distance[parent][child] = C ** -level(parent)
    for via, a, b in product(concepts, repeat=3):
        distance[a][b] = min(distance[a][b], distance[a][via] + distance[via][b])
    return distance


@contextmanager
def plain_tables() -> Iterator[Any]:
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE plain_event (person integer, concept integer, rating integer)")
        cursor.execute(
            "CREATE TABLE plain_model (person integer, concept integer, feedback float, sensed float, "
            "received float, sources integer, interest float, PRIMARY KEY (person, concept))"
        )
        yield cursor
        cursor.execute("DROP TABLE plain_event")
        cursor.execute("DROP TABLE plain_model")


def papers_method(cursor: Any, ratings: list[Rating], around_event: Boundary) -> Any:
    distance = floyd_warshall()
    with transaction.atomic():
        everything = list(product(range(PEOPLE), range(CONCEPTS)))
        cursor.executemany("INSERT INTO plain_model VALUES (%s, %s, 0, 0, 0, 0, 0)", everything)
    for rating in ratings:
        with around_event():
            propagate_event(cursor, distance, *rating)
    cursor.execute("SELECT interest FROM plain_model ORDER BY person, concept")
    return np.reshape(cursor.fetchall(), (PEOPLE, CONCEPTS))


def propagate_event(cursor: Any, distance: list[list[float]], person: int, source: int, rating: int) -> None:
    row = "WHERE person = %s AND concept = %s"
    cursor.execute("INSERT INTO plain_event VALUES (%s, %s, %s)", [person, source, rating])
    cursor.execute(f"SELECT feedback, sensed, received, sources FROM plain_model {row}", [person, source])
    before, sensed_before, received, sources = cursor.fetchone()
    feedback = before + rating / HIGHEST_RATING
    sensed = level(source) / level(CONCEPTS - 1) * math.tanh(feedback / 2)
    interest = SIGMA * sensed + (1 - SIGMA) * received / max(sources, 1)
    cursor.execute(
        f"UPDATE plain_model SET feedback = %s, sensed = %s, interest = %s {row}",
        [feedback, sensed, interest, person, source],
    )
    is_new = int(not before)
    for concept in range(CONCEPTS):
        if concept != source:
            gain = (sensed - sensed_before) * math.exp(-K * distance[source][concept])
            cursor.execute(
                "UPDATE plain_model SET received = received + %s, sources = sources + %s, "
                f"interest = {SIGMA} * sensed + {1 - SIGMA} * (received + %s) / (sources + %s) {row}",
                [gain, is_new, gain, is_new, person, concept],
            )


def time_baseline(ratings: list[Rating], overall: Boundary, around_event: Boundary) -> Timed:
    def work() -> Any:
        with overall():
            return papers_method(cursor, ratings, around_event)

    with plain_tables() as cursor:
        return timed(work)


def store_and_propagate(slug: str, rows: list[dict[str, Any]]) -> Any:
    from ontology_admin.access import ontology_named
    from propagation.engine import AS_PUBLISHED, Parameters
    from propagation.imports import add_feedback
    from propagation.profiles.histories import whole_evidence
    from propagation.profiles.roster import roster_of
    from propagation.profiles.setup import Setup, context_named

    add_feedback(ontology_named(slug), rows)
    ontology = ontology_named(slug)
    published = Parameters(k=K, sigma=SIGMA, **AS_PUBLISHED)
    setup = replace(Setup.saved(ontology, context_named(ontology)), parameters=published)
    number = roster_of(ontology).index
    people = [number[f"p{person}"] for person in range(PEOPLE)]
    concepts = [setup.snapshot.index[f"c{concept}"] for concept in range(CONCEPTS)]
    return setup.model.matrix(whole_evidence(setup), people, concepts)


def time_obum(ratings: list[Rating], slug: str) -> Timed:
    """In a new ontology, so that nothing computed earlier is used."""
    links = "".join(f"c{child},c{parent}\n" for child, parent in PARENT.items())
    make_ontology(slug, f"id,parent\nc0,\n{links}".encode())
    rows = [{"person": f"p{who}", "concept": f"c{what}", "rating": rating} for who, what, rating in ratings]
    return timed(lambda: store_and_propagate(slug, rows))


def report(title: str, run: Timed, ours: Timed) -> None:
    elapsed = f"{run.seconds * 1000:8,.0f} ms {run.seconds / ours.seconds:6.0f} ×"
    processor = (
        f"{run.processor_seconds * 1000:,.0f} ms, {run.processor_seconds / ours.processor_seconds:.0f} ×"
    )
    print(f"{title:<50}{elapsed}  (CPU: {processor})", flush=True)


def main() -> None:
    ratings = simulated_ratings()
    baselines: dict[str, tuple[Boundary, Boundary]] = {
        "one commit in all": (transaction.atomic, nullcontext),
        "a commit for each event": (nullcontext, transaction.atomic),
        "a commit for each statement": (nullcontext, nullcontext),
    }
    with scratch_site():
        time_obum(ratings, "warming-up")
        runs = sorted(
            (time_obum(ratings, f"run-{run}") for run in range(REPEATS)), key=lambda run: run.seconds
        )
        ours = runs[REPEATS // 2]
        report(f"OBUM, median of {REPEATS}", ours, ours)
        for title, boundaries in baselines.items():
            theirs = time_baseline(ratings, *boundaries)
            np.testing.assert_allclose(ours.interests, theirs.interests, rtol=0, atol=1e-12)
            report(f"the paper's method, {title}", theirs, ours)
        print(f"All {ours.interests.size:,} interests agree to 1e-12.")


if __name__ == "__main__":
    main()
