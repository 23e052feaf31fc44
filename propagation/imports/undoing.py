"""Taking a batch out again. One short transaction hides it, and long work comes before or after."""

from collections.abc import Callable
from dataclasses import dataclass, field

from django.db.models import Max, Q, QuerySet

from propagation.imports.descriptions import SUBJECTS, rebuild
from propagation.imports.sql import among, one_of, update_rows
from propagation.imports.summary import UNLOCKED_TRIES, Span, published_between, set_summary, spans_of
from propagation.imports.writer import Subject, hidden, locked
from propagation.models import Batch, Description, Event, FeedbackState, Item, Person, Tag

DELETE_ROWS = 20_000
SWAP_ROWS = 20_000

Swap = tuple[int, int]  # an event that leaves, and the duplicate that takes its place


@dataclass
class Remainder:
    """What the other batches up to `version` hold. It stays true until `epoch` changes."""

    epoch: int
    version: int = -1
    spans: list[Span] = field(default_factory=list)
    heirs: dict[Subject, dict[int, int]] = field(default_factory=lambda: {Person: {}, Item: {}})


def withdraw(batch: Batch) -> None:
    """Leave the ontology's data as if this batch had never been imported."""
    for tries_left in reversed(range(UNLOCKED_TRIES)):
        remainder = _prepare(batch)
        with locked(batch.ontology_id) as state:
            batch.refresh_from_db()
            if batch.version is None:
                return
            if remainder.epoch == state.epoch:
                return _hide(batch, remainder, state)
            if not tries_left:
                return _hide(batch, Remainder(state.epoch), state)


def _hide(batch: Batch, remainder: Remainder, state: FeedbackState) -> None:
    """The part under the lock, which reads only the batches that `remainder` does not cover."""
    newer = _others(batch, remainder.version, state.version)
    if batch.kind not in SUBJECTS:
        _swap(batch, _swaps(batch, newer), state)
    _survey(batch, newer, remainder)
    batch.version, batch.spans, batch.state = None, None, Batch.State.UNDONE
    batch.save()
    if batch.kind in SUBJECTS:
        model = SUBJECTS[batch.kind]
        rebuild(model, list(batch.descriptions.values_list(model.__name__.lower(), flat=True)))
    else:
        set_summary(state, remainder.spans)
    for model, heirs in remainder.heirs.items():
        _hand_over(model, batch, heirs)
    batch.report.pop("rejections", None)  # they quote the file
    batch.save()
    state.start_new_epoch()


def _prepare(batch: Batch) -> Remainder:
    """The part that grows with the data. Every event counts exactly once at each step of it."""
    seen = FeedbackState.objects.get(pk=batch.ontology_id)
    remainder, others = Remainder(seen.epoch), _others(batch, -1, seen.version)
    if not Batch.objects.filter(pk=batch.pk, version__isnull=False).exists():
        return remainder
    swaps = [] if batch.kind in SUBJECTS else _swaps(batch, others)
    for start in range(0, len(swaps), SWAP_ROWS):
        with locked(batch.ontology_id) as state:
            if state.epoch != remainder.epoch:  # another undo or an erasure came between
                return remainder
            batch.refresh_from_db()
            _swap(batch, swaps[start : start + SWAP_ROWS], state)
            batch.save(update_fields=["report"])
            state.version += 1
            state.epoch = remainder.epoch = state.epoch + 1
            state.save()
    _survey(batch, others, remainder)
    remainder.version = seen.version
    return remainder


def _others(batch: Batch, after: int, until: int) -> QuerySet[Batch]:
    return published_between(batch.ontology_id, after, until).exclude(pk=batch.pk)


def _swaps(batch: Batch, others: QuerySet[Batch]) -> list[Swap]:
    """Each of the batch's events lives on in the next batch that supplied it."""
    others = others.filter(Q(duplicates__gt=0) | Q(report__has_key="kept"))  # or from an undo that stopped
    waiting = Event.objects.filter(batch__in=others, duplicate=True).order_by("-batch__version")
    if not (heirs := dict(waiting.values_list("fingerprint", "pk").iterator())):
        return []
    leaving = batch.events.filter(duplicate=False).values_list("pk", "fingerprint")
    return [(key, heirs[fingerprint]) for key, fingerprint in leaving.iterator() if fingerprint in heirs]


def _swap(batch: Batch, swaps: list[Swap], state: FeedbackState) -> None:
    """The caller then starts the next epoch."""
    batch.report["kept"] = batch.report.get("kept", 0) + len(swaps)
    if swaps:
        state.swap_epoch = state.epoch + 1
        leaving, heirs = zip(*swaps, strict=True)
        Event.objects.filter(pk__in=among(leaving)).update(duplicate=True)
        Event.objects.filter(pk__in=among(heirs)).update(duplicate=False)
        changed = Event.objects.filter(pk__in=among(leaving + heirs)).values("batch")
        Batch.objects.filter(pk__in=changed).update(spans=None)


def _survey(batch: Batch, others: QuerySet[Batch], remainder: Remainder) -> None:
    """Add the times of these batches' events, and which of them refer to the batch's people and items."""
    if batch.kind not in SUBJECTS:
        remainder.spans += spans_of(others)
    for model, heirs in remainder.heirs.items():
        name = model.__name__.lower()
        keys = set(model.objects.filter(batch=batch).values_list("pk", flat=True))
        for source in (Event, Description) if keys else ():
            referring = source.objects.filter(one_of(name, keys), batch__in=others)
            heirs |= dict(referring.values_list(name).annotate(Max("batch")))


def _hand_over(model: Subject, batch: Batch, heirs: dict[int, int]) -> None:
    """Give the batch's people or items to published batches that still refer to them."""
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


def prune(ontology_id: int) -> None:
    """Delete the people and items that no batch stands for, once no running import may rely on them."""
    batches = Batch.objects.filter(ontology_id=ontology_id, version=None)
    with locked(ontology_id):
        if batches.filter(state=Batch.State.IMPORTING).exists():
            return
        for model in Person, Item:
            hidden(model, ontology_id).only("pk").delete()
        discarded = batches.filter(state=Batch.State.DISCARDED)
        for batch in discarded.exclude(upload=""):  # whoever discarded it was interrupted
            batch.delete_file("upload")
        discarded.delete()
