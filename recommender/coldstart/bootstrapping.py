"""Storing initial profiles as feedback, from which every model and recommender then starts."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from scipy.sparse import csr_array

from core.access import Account
from core.errors import ConflictError, InputError
from core.jobs import JobRun, job_kind, start_job, unfinished_job
from core.models import Job
from ontology_admin.models import Ontology
from propagation.imports.events import EventWriter
from propagation.imports.writer import keys_of, locked
from propagation.models import Batch, Declaration, Event, Item
from propagation.profiles.estimates import AUTHOR
from propagation.profiles.ledger import ledger_of
from propagation.profiles.roster import roster_of
from propagation.profiles.setup import default_time
from propagation.reading import FeedbackRows
from propagation.reading.rows import checked_id
from recommender.coldstart.initial import Newcomers, events_by, person_keys
from recommender.coldstart.knowledge import knowledge_of
from recommender.community.profiles import Method
from recommender.models import Bootstrap

Row = tuple[str, int | None, str | None, float]  # person, concept, item, value


def bootstraps_of(ontology: Ontology) -> QuerySet[Batch]:
    return ontology.batches.filter(bootstrap__isnull=False, version__isnull=False).order_by("-pk")


def bootstrap_of(ontology: Ontology, ident: str) -> Batch | None:
    theirs = Event.objects.filter(person__ontology=ontology, person__ident=ident).values("batch")
    return bootstraps_of(ontology).filter(pk__in=theirs).first()


def without_feedback(ontology: Ontology, *, strangers: bool) -> list[str]:
    """People of the network with no event or drawn interest; with `strangers`, also those not yet stored."""
    people, roster = knowledge_of(ontology).network.people, roster_of(ontology)
    drawn = Declaration.objects.filter(person__ontology=ontology).values_list("person", flat=True).distinct()
    is_silent = ((ledger_of(ontology).sizes(roster.pks) == 0) & ~np.isin(roster.pks, list(drawn))).tolist()
    return [
        ident for ident in people if (is_silent[roster.index[ident]] if ident in roster.index else strangers)
    ]


def bootstrap_person(
    ontology: Ontology, ident: str, method: Method, user: Account | None = None
) -> dict[str, Any]:
    """Creates the person if need be. Raises ConflictError if they have an initial profile already."""
    rows = list(_rows(Newcomers.named(ontology, [ident], method)))
    if not rows and not bootstrap_of(ontology, ident):
        raise InputError(f"Publications and relations add no topic to what is known of “{ident}”.")
    stored = _store(ontology, rows, f"Cold start for {ident}", method, user.pk if user else None)
    if not stored["people"]:
        raise ConflictError(f"“{ident}” has an initial profile already. Undo it to make another.")
    return stored


def start_bootstrapping(
    ontology: Ontology, method: Method, user: Account | None = None, *, strangers: bool = True
) -> Job:
    if unfinished_job(bootstrap_everyone, ontology_id=ontology.pk):
        raise ConflictError("Everyone without feedback is being bootstrapped already.")
    arguments = {"ontology_id": ontology.pk, "method": asdict(method), "strangers": strangers}
    return start_job(
        bootstrap_everyone,
        "Bootstrap everyone without feedback",
        arguments,
        user=user,
        ontology_id=ontology.pk,
    )


@job_kind()
def bootstrap_everyone(
    run: JobRun, ontology_id: int, method: dict[str, Any], strangers: bool
) -> dict[str, Any]:
    if run.job.result:
        return run.job.result
    ontology, chosen = Ontology.objects.get(pk=ontology_id), Method(**method)
    run.progress(0.05, "Finding people without feedback")
    idents = without_feedback(ontology, strangers=strangers)
    run.progress(0.2, "Finding their communities")
    rows = list(_rows(Newcomers.named(ontology, idents, chosen))) if idents else []
    run.progress(0.7, "Storing their profiles")
    with transaction.atomic():
        stored = _store(ontology, rows, "Cold start for everyone without feedback", chosen, run.job.user_id)
        return run.keep_result(stored | {"left_out": len(idents) - stored["people"]})


def _rows(group: Newcomers) -> Iterator[Row]:
    """A publication in the library becomes an event on its item, which is then never recommended to its
    author. One with an `author` event already is left out. The rest goes straight to concepts."""
    network, ontology = group.network, group.setup.ontology
    idents = [network.people[person] for person in group.people]
    theirs = events_by(person_keys(ontology, idents).values())
    counted = set(
        theirs.filter(item__isnull=False, action=AUTHOR).values_list("person__ident", "item__ident")
    )
    authored = group.authored[group.people].tocoo()
    outside = authored.data.copy()
    for at, (row, column, weight) in enumerate(_entries(authored)):
        if item := network.publications[column].item:
            outside[at] = 0
            if (idents[row], item) not in counted and network.publications[column].topics:
                yield idents[row], None, item, weight
    elsewhere = csr_array((outside, (authored.row, authored.col)), authored.shape) @ network.topics
    for row, key, value in _entries((elsewhere + group.from_community(group.method.variant)).tocoo()):
        if value > 0:
            yield idents[row], key, None, value


def _entries(matrix: Any) -> Iterator[tuple[int, int, float]]:
    return zip(matrix.row.tolist(), matrix.col.tolist(), matrix.data.tolist(), strict=True)


def _store(
    ontology: Ontology, rows: list[Row], name: str, method: Method, user_id: int | None
) -> dict[str, Any]:
    """One batch in one transaction, without the people who have an initial profile by then."""
    with locked(ontology.pk) as state:
        people = person_keys(ontology, list({row[0] for row in rows})).values()
        done = events_by(people).filter(batch__bootstrap__isnull=False)
        skipped = set(done.values_list("person__ident", flat=True).distinct())
        published = Item.objects.filter(ontology=ontology, batch__version__isnull=False)
        items = keys_of(published, list({item for _, _, item, _ in rows if item}))
        skipped |= {ident for ident in {row[0] for row in rows} if not _is_storable(ident)}
        rows = [row for row in rows if row[0] not in skipped and (row[2] is None or row[2] in items)]
        if not rows:
            return {"import": None, "people": 0, "events": 0}
        batch = Batch.objects.create(
            ontology=ontology, name=name, kind="feedback", estimated=True, user_id=user_id
        )
        Bootstrap.objects.create(batch=batch, method=asdict(method))
        ontology.feedback = state
        # Dated like the newest event: a later time would age everybody else's feedback.
        writer = EventWriter(batch, _feedback_rows(rows, default_time(ontology)), items)
        for chunk in writer.chunks():
            writer.prepare(chunk)
            writer.write(chunk, state)
        writer.publish(state)
    return {"import": batch.pk, "people": batch.report["people"], "events": batch.accepted}


def _is_storable(ident: str) -> bool:
    try:
        return bool(checked_id(ident))
    except InputError:
        return False


def _feedback_rows(rows: list[Row], time: float) -> FeedbackRows:
    columns: dict[str, Any] = {field.name: [None] * len(rows) for field in fields(FeedbackRows)}
    columns |= zip(("person", "concept", "item", "value"), map(list, zip(*rows, strict=True)), strict=True)
    columns |= {"time": [time] * len(rows), "bad_rows": []}
    return FeedbackRows(**columns)
