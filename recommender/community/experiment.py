"""Middleton et al.'s bootstrapping experiment, with years for weeks and publishing for browsing."""

import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from core.errors import InputError

from .network import Network
from .practice import communities
from .profiles import VARIANTS, Method, borrowed

TOP = 3
MOST_PEOPLE = 5000
SERIES = {"none": "No bootstrapping", "popular": f"The {TOP} commonest topics", **VARIANTS}
MEASURES = {
    "precision": "Profile precision",
    "error_rate": "Error rate",
    "overlap": "Overlap",
    "top_hits": f"Top {TOP} correct",
}


@dataclass(frozen=True)
class Design:
    """The system opens as `start` begins. Left at None, that is `years` before the data ends."""

    start: int | None = None
    years: int = 7
    most_publications: int | None = None  # before the start, to look at newcomers alone


def initial_profiles(
    network: Network, people: NDArray[np.int64], start: int, method: Method
) -> dict[str, csr_array]:
    """Each series' profiles on the eve of `start`, from what was dated before it."""
    known = network.until(start - 1, undated=False)
    own = known.authored(start - 1) @ known.topics
    # Whether a name in a relation is a person may show only later, so only authors so far can be similar.
    community = communities(known, people, method.hops, method.similar, np.diff(own.indptr) > 0)
    shares = own.astype(bool).sum(axis=0)[np.newaxis] / max(1, len(np.unique(known.authorships["start"])))
    return {
        "none": csr_array((len(people), own.shape[1])),
        "popular": _top(csr_array(shares))[np.zeros(len(people), int)],
        **{name: own[people] + borrowed(community, own, replace(method, variant=name)) for name in VARIANTS},
    }


def measure(profiles: csr_array, benchmark: csr_array) -> dict[str, NDArray[np.float64]]:
    """Per person. Precision is the paper's correct / (correct + missing), and so really a recall."""
    held, wanted = profiles.astype(bool), benchmark.astype(bool)
    correct, size = held.multiply(wanted).sum(axis=1), wanted.sum(axis=1)
    incorrect = held.sum(axis=1) - correct
    return {
        "precision": correct / size,
        "error_rate": incorrect / (size + incorrect),
        "overlap": correct / (size + incorrect),
        "top_hits": _top(profiles).astype(bool).multiply(wanted).sum(axis=1) / np.minimum(size, TOP),
    }


def _top(profiles: csr_array) -> csr_array:
    rows = np.repeat(np.arange(profiles.shape[0]), np.diff(profiles.indptr))
    order = np.lexsort((profiles.indices, -profiles.data.round(12), rows))
    kept = order[np.arange(len(order)) - profiles.indptr[rows] < TOP]
    return csr_array((profiles.data[kept], (rows[kept], profiles.indices[kept])), profiles.shape)


def settled(design: Design, network: Network) -> tuple[int, int]:
    """The first year and the number of years, cut to what the data holds."""
    if len(network.years) < 2:
        raise InputError("The experiment needs publications with authors from at least two different years.")
    first, last = int(network.years[0]), int(network.years[-1])
    start = design.start or max(last + 1 - design.years, (first + last) // 2 + 1)
    if not first < start <= last:
        raise InputError(
            f"The start must be from {first + 1} to {last}, so that something lies on each side."
        )
    return start, min(design.years, last + 1 - start)


def _subjects(
    network: Network, benchmark: csr_array, start: int, most: int | None
) -> tuple[NDArray[np.int64], int]:
    earlier = np.diff(network.authored(start - 1).indptr)
    active = np.diff(benchmark.indptr) > 0
    people = np.flatnonzero(active & (earlier > 0) & (earlier <= (most or np.inf)))
    if not len(people):
        raise InputError(
            f"Nobody published both before {start} and, on a known topic, from then on. Try another start."
        )
    drawn = sorted(people, key=lambda person: zlib.crc32(network.people[person].encode()))[:MOST_PEOPLE]
    return np.sort(drawn), int((active & (earlier == 0)).sum())


def run_experiment(
    network: Network, design: Design, method: Method, progress: Callable[[float], None] = lambda _: None
) -> dict[str, Any]:
    """Each measure's mean and the half-width of its 95% interval, after 0, 1, … years of use.

    The benchmark is the profile that the years of use alone end with.
    """
    start, years = settled(design, network)
    network = network.until(start + years - 1, undated=False)
    logs = [network.authored(start + done - 1, since=start) @ network.topics for done in range(years + 1)]
    people, unknown = _subjects(network, logs[-1], start, design.most_publications)
    series: dict[str, Any] = {}
    for name, initial in initial_profiles(network, people, start, method).items():
        progress(len(series) / len(SERIES))
        steps = [
            measure(initial / (1 + done) + log[people], logs[-1][people]) for done, log in enumerate(logs)
        ]
        series[name] = {key: _summary(np.array([step[key] for step in steps])) for key in MEASURES}
    return {
        "design": asdict(replace(design, start=start, years=years)),
        "method": {key: value for key, value in asdict(method).items() if key != "variant"},
        "people": len(people),
        "unknown_people": unknown,
        "series": series,
    }


def _summary(scores: NDArray[np.float64]) -> dict[str, list[float]]:
    margin = 1.96 * scores.std(axis=1) / np.sqrt(max(scores.shape[1] - 1, 1))
    return {"mean": scores.mean(axis=1).round(6).tolist(), "margin": margin.round(6).tolist()}
