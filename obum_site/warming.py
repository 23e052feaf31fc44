"""Loading into a web process's memory, in the background, what requests would otherwise wait for.

A request that needs something before its turn builds it itself, or waits for the building under way.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any

from django.db import connection
from django.db.models import Sum

from core.memo import Memo
from obum_site.compiling import compile_kernels
from ontology_admin.access import published
from ontology_admin.editor.labels import translations_of
from ontology_admin.editor.tree import Tree
from ontology_admin.models import Ontology
from ontology_admin.signals import page_opened
from propagation.profiles.checkpoints import EVENTS_BETWEEN_CHECKPOINTS, newest_checkpoint
from propagation.profiles.ledger import ledger_of
from propagation.profiles.roster import roster_of
from propagation.profiles.setup import Setup, context_named
from propagation.profiles.stored import tags_of
from recommender.recommending import default_treatment
from recommender.recommending.rankers import ranker_of

# Those whose data changed last. Any other is warmed when one of its pages is opened.
WARMED_AT_START = 2

logger = logging.getLogger(__name__)


class Warmer:
    """Does one step at a time on a thread of its own."""

    def __init__(self) -> None:
        self._steps: SimpleQueue[Callable[[], Any]] = SimpleQueue()
        self._warmed: Memo[bool] = Memo(size=4)  # no more than the caches that are filled can hold

    def add(self, step: Callable[[], Any]) -> None:
        self._steps.put(step)

    def add_ontology(self, ontology: Ontology, **_: Any) -> None:
        if not self._warmed.peek(ontology.uid):
            self.add(partial(warm_ontology, ontology.pk))
        self._warmed.put(ontology.uid, True)

    def add_latest_ontologies(self) -> None:
        for ontology in published().order_by("-feedback__changed")[:WARMED_AT_START]:
            self.add_ontology(ontology)

    def do_next(self) -> None:
        """A step that fails is dropped: the request that needs it will try again, and report the cause."""
        try:
            self._steps.get()()
        except Exception:
            logger.debug("A step of warming up failed", exc_info=True)
        with suppress(Exception):
            connection.close()

    def run(self) -> None:
        while True:
            self.do_next()


def start_warming() -> None:
    warmer = Warmer()
    for step in (warmer.add_latest_ontologies, compile_kernels):
        warmer.add(step)
    page_opened.connect(warmer.add_ontology, weak=False)
    Thread(target=warmer.run, name="warming", daemon=True).start()


def warm_ontology(ontology_id: int) -> None:
    """What most pages need comes first."""
    ontology = published().select_related("feedback").get(pk=ontology_id)
    setup = Setup.saved(ontology, context_named(ontology))
    _ = setup.scope.hierarchy.id_order, roster_of(ontology).by_attribute
    tags_of(ontology)
    if _is_quick_to_read(ontology):
        ledger_of(ontology)
    Tree(ontology)
    translations_of(ontology)
    setup.snapshot.namesakes.of("")
    ranker_of(default_treatment(ontology))


def _is_quick_to_read(ontology: Ontology) -> bool:
    """Whether few events lie outside a checkpoint. Otherwise a worker is about to make one."""
    checkpoint = newest_checkpoint(ontology)
    newer = ontology.batches.filter(kind="feedback", version__gt=checkpoint.version if checkpoint else 0)
    return (newer.aggregate(events=Sum("accepted"))["events"] or 0) <= 2 * EVENTS_BETWEEN_CHECKPOINTS
