"""Taking a batch out again: one transaction hides it, then its rows are deleted in chunks."""

from collections.abc import Callable

from django.db.models import Max, Min, Q

from core.bulk import let_others_write
from propagation.imports.descriptions import SUBJECTS, rebuild
from propagation.imports.sql import among, update_rows
from propagation.imports.writer import Subject, hidden, locked
from propagation.models import Batch, Description, Event, FeedbackState, Item, Person, Tag

DELETE_ROWS = 40_000


def withdraw(batch: Batch) -> None:
    """Leave the ontology's data as if this batch had never been imported."""
    with locked(batch.ontology_id) as state:
        batch.refresh_from_db()
        if batch.version is None:
            return
        batch.version, batch.state = None, Batch.State.UNDONE
        batch.save()
        if batch.kind in SUBJECTS:
            model = SUBJECTS[batch.kind]
            rebuild(model, list(batch.descriptions.values_list(model.__name__.lower(), flat=True)))
        else:
            batch.report["kept"] = _promote_duplicates(batch)
            _summarise_events(state)
        _hand_over(Person, batch)
        _hand_over(Item, batch)
        batch.report.pop("rejections", None)  # they quote the file
        batch.save()
        state.version += 1
        state.epoch += 1
        state.people_version += 1
        state.tags_version += 1
        state.save()


def _promote_duplicates(batch: Batch) -> int:
    """Let each of the batch's events live on in the next batch that supplied it."""
    others = Batch.objects.filter(ontology_id=batch.ontology_id, version__isnull=False, duplicates__gt=0)
    if not others.exists():
        return 0
    waiting = Event.objects.filter(batch__in=others, duplicate=True).order_by("-batch__version")
    heirs = dict(waiting.values_list("fingerprint", "pk").iterator())
    leaving = batch.events.filter(duplicate=False).values_list("fingerprint", flat=True)
    promoted = [heirs[fingerprint] for fingerprint in leaving.iterator() if fingerprint in heirs]
    return Event.objects.filter(pk__in=among(promoted)).update(duplicate=False)


def _summarise_events(state: FeedbackState) -> None:
    spans = list(Event.objects.published(state.pk).values_list("action").annotate(Min("time"), Max("time")))
    state.actions = sorted(action for action, _, _ in spans if action)
    state.oldest_event = min((oldest for _, oldest, _ in spans), default=None)
    state.newest_event = max((newest for _, _, newest in spans), default=None)


def _hand_over(model: Subject, batch: Batch) -> None:
    """Give the batch's people or items to published batches that still refer to them."""
    field = model.__name__.lower()
    keys = list(model.objects.filter(batch=batch).values_list("pk", flat=True))
    if not keys:
        return
    heirs: dict[int, int] = {}
    for source in Event, Description:
        referring = source.objects.filter(**{f"{field}__in": among(keys)}, batch__version__isnull=False)
        heirs |= dict(referring.values_list(field).annotate(Max("batch")))
    if model is Person:
        involved = Person.objects.filter(
            Q(account__isnull=False) | Q(declarations__isnull=False), batch=batch
        )
        if staying := set(involved.values_list("pk", flat=True)) - heirs.keys():
            keeper = Batch.objects.create(
                ontology_id=batch.ontology_id, state=Batch.State.IMPORTED, version=0
            )
            heirs |= dict.fromkeys(staying, keeper.pk)
    update_rows(model, ["batch"], ((heir, key) for key, heir in heirs.items()))


def delete_rows(batch: Batch, check: Callable[[], None] = lambda: None) -> None:
    """Delete what an unpublished batch wrote. `check` runs before each chunk, and may raise to stop."""
    for model in Event, Description, Tag:
        rows = model.objects.filter(batch=batch, batch__version=None)
        while keys := list(rows.values_list("pk", flat=True)[:DELETE_ROWS]):
            with locked(batch.ontology_id):
                check()
                model.objects.filter(pk__in=among(keys)).delete()
            if len(keys) == DELETE_ROWS:
                let_others_write()


def prune(ontology_id: int) -> None:
    """Delete the people and items that no batch stands for, once no running import may rely on them."""
    batches = Batch.objects.filter(ontology_id=ontology_id, version=None)
    with locked(ontology_id):
        if batches.filter(state=Batch.State.IMPORTING).exists():
            return
        for model in Person, Item:
            hidden(model, ontology_id).only("pk").delete()
        batches.filter(state=Batch.State.DISCARDED).delete()
