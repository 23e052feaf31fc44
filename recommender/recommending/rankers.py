"""The ranker that a request uses: today's catalogue, with the readers that the daily run stored."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np

from core.derived import load_arrays
from core.memo import Memo
from ontology_admin.models import Ontology
from propagation.engine import Evidence
from propagation.engine.arrays import Floats, Ints, chunk_starts
from propagation.engine.joining import joined
from propagation.models import Event, Item
from propagation.profiles.counting import event_count
from propagation.profiles.histories import CHUNK_EVENTS, History, event_counts, evidence_from, history_of
from propagation.profiles.roster import roster_of
from propagation.profiles.setup import Setup
from propagation.profiles.stored import tags_of
from recommender.models.recommending import DailyRun
from recommender.ranking import Catalogue, Ranker, Readers, study_readers
from recommender.ranking.readers import approvals
from recommender.recommending.treatments import Treatment

MOST_EVENTS_IN_REQUEST = 20_000

_catalogues: Memo[Catalogue] = Memo(size=8)
_readers: Memo[Readers] = Memo(size=8)
_rankers: Memo[Ranker] = Memo(size=8)


def catalogue_of(setup: Setup) -> Catalogue:
    ontology = setup.ontology
    key = ontology.uid, setup.scope, ontology.feedback.tags_version
    return _catalogues.get(key, lambda: Catalogue(setup.scope, tags_of(ontology), years_of(ontology)))


def years_of(ontology: Ontology) -> tuple[Ints, Ints]:
    dated = Item.objects.published(ontology.pk).filter(year__isnull=False).values_list("pk", "year")
    keys, years = np.array(list(dated), np.int64).reshape(-1, 2).T
    return keys, years


def ranker_of(treatment: Treatment) -> Ranker:
    catalogue, readers = catalogue_of(treatment.setup), _readers_of(treatment)
    return _rankers.get((catalogue, readers), lambda: Ranker(catalogue, readers))


def usable_run(ontology: Ontology, treatment: str = "") -> DailyRun | None:
    """Results from before an import was undone or a person erased are never used."""
    runs = DailyRun.objects.filter(ontology=ontology, treatment=treatment, epoch=ontology.feedback.epoch)
    return runs.exclude(file="").first()


def histories_in_turn(ontology: Ontology) -> Iterator[tuple[int, History]]:
    """Everybody's, a stretch of the roster at a time, with the number at which each stretch begins."""
    people = np.arange(len(roster_of(ontology)))
    firsts = chunk_starts(event_counts(ontology, people), CHUNK_EVENTS).tolist()
    for start, end in pairwise([0, *firsts, len(people)]):
        yield start, history_of(ontology, people[start:end], slice(start, end))


def everyones_evidence(treatment: Treatment) -> Evidence:
    histories = histories_in_turn(treatment.setup.ontology)
    return joined(evidence_from(treatment.setup, treatment.admitted(history)) for _, history in histories)


def _everyones_approvals(setup: Setup) -> tuple[Ints, Ints, Floats]:
    parts = []
    for start, history in histories_in_turn(setup.ontology):
        person, item, time = approvals(history.log, setup.weights, setup.at)
        parts.append((person + start, item, time))
    person, item, time = map(np.concatenate, zip(*parts, strict=True))
    return person, item, time


def compute_readers(
    treatment: Treatment, evidence: Evidence, progress: Callable[[float], None] = lambda share: None
) -> Readers:
    setup, ontology = treatment.setup, treatment.setup.ontology
    scores = Event.objects.published(ontology.pk).filter(quality__isnull=False, item__isnull=False)
    rows = scores.order_by("time", "pk").values_list("person", "item", "quality")
    latest = {(person, item): quality for person, item, quality in rows.iterator()}
    return study_readers(
        catalogue_of(setup),
        setup.model,
        evidence,
        _everyones_approvals(setup),
        keys=roster_of(ontology).pks,
        quality=([item for _, item in latest], list(latest.values())),
        progress=progress,
    )


def _readers_of(treatment: Treatment) -> Readers:
    """Until a run has stored them, a small log is studied on the spot, and a large one is done without."""
    setup, ontology = treatment.setup, treatment.setup.ontology
    if stored := _stored(ontology, treatment.name):
        return stored
    if event_count(ontology) <= MOST_EVENTS_IN_REQUEST:
        key = ontology.uid, setup.key, treatment.may_draw
        return _readers.get(key, lambda: compute_readers(treatment, everyones_evidence(treatment)))
    return _stored(ontology, "") or _readers.get("nobody", Readers.nobody)


def _stored(ontology: Ontology, treatment: str) -> Readers | None:
    if run := usable_run(ontology, treatment):
        with suppress(FileNotFoundError):  # replaced this moment, or lost
            return _readers.get(run.file, lambda: Readers.from_arrays(load_arrays(run.file)))
        DailyRun.objects.filter(pk=run.pk, file=run.file).update(file="")
    return None
