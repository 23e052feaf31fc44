"""Sharing a population job with idle workers, a chunk of people at a time.

The job's own worker never waits. It takes chunks like any other, and when none is free it does again those
that have not come back. So it finishes alone if it must, and a lost chunk needs no timeout.

Helpers are called by one message, which each sends on as it takes a chunk. The message rejoins the end of
the queue, so other jobs wait for one chunk at most.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from celery import shared_task
from django.db.models import QuerySet

from core.jobs import JobStopped
from propagation.engine import Evidence
from propagation.models.contexts import Chunk, Context
from propagation.population.chunks import top_interests
from propagation.population.inputs import definition_of, digest
from propagation.population.results import TopInterests
from propagation.profiles.histories import gather_in_chunks
from propagation.profiles.roster import roster_of
from propagation.profiles.setup import Setup

CHUNK_PEOPLE = 2000
CALL_AGAIN_SECONDS = 5  # while nobody helps, in case the message was lost

logger = logging.getLogger(__name__)
_THIS_WORKER = uuid4().hex


class Shared(NamedTuple):
    tops: TopInterests
    chunks_by_worker: list[int]


def everyones_top_interests(setup: Setup, evidence: Evidence, progress: Callable[[float], None]) -> Shared:
    """`setup` must be a saved context's, as helpers build theirs from it."""
    assert setup.context
    if evidence.people <= CHUNK_PEOPLE:
        return Shared(top_interests(setup, evidence, np.arange(evidence.people), lambda: progress(0)), [1])
    chunks = _offer(setup, setup.context, evidence.people)
    rows = Chunk.objects.filter(context=setup.context, pk__range=(chunks[0].pk, chunks[-1].pk))
    done: dict[int, TopInterests] = {}
    workers, last_contact = Counter[str](), -np.inf
    while missing := [chunk for chunk in chunks if chunk.pk not in done]:
        if time.monotonic() - last_contact > CALL_AGAIN_SECONDS:
            _call_helper(setup.context.pk)
            last_contact = time.monotonic()
        own = _take_one(rows) or missing[0]
        done[own.pk] = top_interests(setup, evidence, own.people, lambda: progress(len(done) / len(chunks)))
        workers[_THIS_WORKER] += 1
        for chunk in rows.filter(result__isnull=False):
            if chunk.result and chunk.pk not in done:
                done[chunk.pk], last_contact = TopInterests.from_bytes(chunk.result), time.monotonic()
                workers[chunk.worker] += 1
            chunk.delete()
    rows.delete()
    columns = zip(*(done[chunk.pk] for chunk in chunks), strict=True)
    return Shared(TopInterests(*map(np.concatenate, columns)), list(workers.values()))


def discard_chunks(context_id: int) -> None:
    """Helpers at work on one stop at their next step."""
    Chunk.objects.filter(context_id=context_id).delete()


@shared_task
def help_with_chunk(context_id: int) -> None:
    """Do one free chunk, unless the context or its data have changed so that the result would differ."""
    context = Context.objects.select_related("ontology__feedback").filter(pk=context_id).first()
    if context is None or (chunk := _take_one(Chunk.objects.filter(context=context))) is None:
        return
    context.ontology.feedback.version = chunk.version  # leaves out the events since the job began
    setup = Setup.saved(context.ontology, context, chunk.at)
    if chunk.basis != _basis(setup, context, chunk):
        return
    _call_helper(context_id)
    row = Chunk.objects.filter(pk=chunk.pk)

    def stop_if_unwanted() -> None:
        if not row.exists():
            raise JobStopped

    try:
        tops = top_interests(setup, gather_in_chunks(setup, chunk.people), chunk.people, stop_if_unwanted)
    except JobStopped:
        return
    row.update(result=tops.to_bytes())


def _offer(setup: Setup, context: Context, people: int) -> list[Chunk]:
    shared = {"context": context, "at": setup.at, "version": setup.ontology.feedback.version}
    chunks = [
        Chunk(start=start, end=min(start + CHUNK_PEOPLE, people), **shared)
        for start in range(0, people, CHUNK_PEOPLE)
    ]
    for chunk in chunks:
        chunk.basis = _basis(setup, context, chunk)
    return Chunk.objects.bulk_create(chunks)


def _basis(setup: Setup, context: Context, chunk: Chunk) -> str:
    """All that a chunk's result depends on, besides its `at` and `version`."""
    state, people = setup.ontology.feedback, roster_of(setup.ontology).pks[chunk.start : chunk.end]
    crowd = setup.crowd and setup.crowd.key
    return digest(definition_of(context), state.epoch, state.tags_version, crowd, people.tolist())


def _take_one(chunks: QuerySet[Chunk]) -> Chunk | None:
    free = chunks.filter(worker="")
    while chunk := free.first():
        if free.filter(pk=chunk.pk).update(worker=_THIS_WORKER):
            return chunk
    return None


def _call_helper(context_id: int) -> None:
    try:
        help_with_chunk.delay(context_id)
    except Exception as error:
        logger.warning("No other worker can be asked to help: %s", error)
