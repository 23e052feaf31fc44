"""How many events an ontology has, without going through a long log in the database."""

from core.memo import Memo
from ontology_admin.models import Ontology
from propagation.profiles.checkpoints import EVENTS_BETWEEN_CHECKPOINTS, newest_checkpoint
from propagation.profiles.ledger import ledger_of
from propagation.profiles.stored import events_since, only_scores

_counts: Memo[int] = Memo(size=256)


def event_count(ontology: Ontology) -> int:
    """Published events, with those that only score an item's quality."""

    def count() -> int:
        known = newest_checkpoint(ontology)
        if known is None:
            return events_since(ontology, 0).count()
        if known.epoch < ontology.feedback.epoch:
            return len(ledger_of(ontology)) + only_scores(ontology).count()
        return known.events + events_since(ontology, known.version).count()

    return _counts.get((ontology.uid, ontology.feedback.version), count)


def is_checkpoint_due(ontology: Ontology) -> bool:
    known = newest_checkpoint(ontology)
    if known and known.epoch < ontology.feedback.epoch:
        return True
    return event_count(ontology) - (known.events if known else 0) > EVENTS_BETWEEN_CHECKPOINTS
