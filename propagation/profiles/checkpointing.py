"""The job that makes an ontology's checkpoint, and when it runs."""

from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from core.jobs import JobRun, job_kind, start_job
from core.jobs.queue import may_repeat
from ontology_admin.models import Ontology
from propagation.profiles.checkpoints import newest_checkpoint, save_checkpoint
from propagation.profiles.counting import event_count, is_checkpoint_due
from propagation.profiles.ledger import ledger_of

LEAST_REST = timedelta(seconds=5)


@job_kind()
def index_events(run: JobRun, ontology_id: int, version: int) -> None:
    """`version` is only the reason for the job, which takes the newest."""
    run.progress(0, "Reading events")
    _index(ontology_id, lambda: run.progress(0.9, "Saving the index"))


def renew_checkpoint(ontology_id: int, delete_old: Callable[[], None]) -> None:
    """Replace a checkpoint that holds erased events, without reading the others from the database."""
    if newest_checkpoint(Ontology.objects.get(pk=ontology_id)):
        _index(ontology_id, delete_old)
    else:
        delete_old()


def _index(ontology_id: int, before_saving: Callable[[], None]) -> None:
    ontology = Ontology.objects.select_related("feedback").get(pk=ontology_id)
    block, events = ledger_of(ontology).as_block(), event_count(ontology)
    before_saving()
    save_checkpoint(ontology, block, events)


def index_long_logs() -> None:
    for ontology in Ontology.objects.filter(feedback__newest_event__isnull=False).select_related("feedback"):
        if is_checkpoint_due(ontology):
            last, version = ontology.jobs.filter(kind=index_events.name).last(), ontology.feedback.version
            changed = not last or last.arguments["version"] != version
            if may_repeat(last, inputs_changed=changed, now=timezone.now(), least_rest=LEAST_REST):
                arguments = {"ontology_id": ontology.pk, "version": version}
                start_job(index_events, "Index events", arguments, ontology_id=ontology.pk)
