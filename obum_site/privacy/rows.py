"""Deleting the rows that belong to people."""

from collections.abc import Collection, Sequence

from django.db.models import Exists, Min, OuterRef

from ontology_admin.models import Ontology
from propagation.imports.sql import among
from propagation.imports.summary import forget_spans, summarised
from propagation.imports.writer import locked
from propagation.models import Batch, Description, Erasure, Event, FeedbackState, Item, Person
from recommender.classifying.corrections import PRIVATE
from recommender.models import Correction
from studies.models import Respondent

from .subjects import Subject, stored_people

EMPTIED = "Data of an erased person"


def note_what_is_stored(ontology: Ontology, erasures: Sequence[Erasure], state: FeedbackState) -> None:
    """Give each erasure its person's keys and the versions that held their feedback, before those go."""
    subjects = [Subject.from_json([erasure.subject or {}]) for erasure in erasures]
    people = stored_people(ontology, [*subject.idents for subject in subjects])
    for erasure, subject in zip(erasures, subjects, strict=True):
        now = [Subject.of(ident, people.get(ident)).to_json() for ident in subject.idents]
        erasure.subject = Subject.from_json([subject.to_json(), *now]).to_json()
    keys = [*keys_of(erasure) for erasure in erasures]
    given = Event.objects.filter(person__in=among(keys), batch__estimated=False, batch__version__isnull=False)
    firsts = dict(given.values_list("person").annotate(Min("batch__version"))) if keys else {}
    for erasure in erasures:
        for key in keys_of(erasure) & firsts.keys():
            widen(erasure, firsts[key])
            widen(erasure, state.version)
    Erasure.objects.bulk_update(erasures, ["subject", "first_version", "last_version"], batch_size=200)


def keys_of(erasure: Erasure) -> set[int]:
    return set(erasure.subject["keys"]) if erasure.subject else set()


def widen(erasure: Erasure, version: int) -> None:
    known = [end for end in (erasure.first_version, erasure.last_version, version) if end is not None]
    erasure.first_version, erasure.last_version = min(known), max(known)


def withdraw(ontology: Ontology, erasures: Sequence[Erasure]) -> bool:
    """After this, no page or call finds these people. Returns whether there was anything to delete."""
    idents = Subject.from_json([erasure.subject or {} for erasure in erasures]).idents
    respondents = Respondent.objects.filter(questionnaire__ontology=ontology, pseudonym__in=among(idents))
    respondents.delete()  # before the ontology's lock, as answering takes the two in this order
    with locked(ontology.pk) as state:
        note_what_is_stored(ontology, erasures, state)
        keys = [*keys_of(erasure) for erasure in erasures]
        found = bool(keys) and _delete_people(keys)
        bootstraps = [f"Cold start for {ident}" for ident in idents]
        ontology.batches.filter(estimated=True, name__in=among(bootstraps)).update(name=EMPTIED)
        state.start_new_epoch()
    return found


def resummarise(ontology: Ontology) -> None:
    with summarised(ontology.pk) as state:
        state.start_new_epoch()


def _delete_people(keys: Collection[int]) -> bool:
    """Events have no constraint, and an accepted correction stays without its author. The rest cascades."""
    people, events = Person.objects.filter(pk__in=among(keys)), Event.objects.filter(person__in=among(keys))
    holders = people, events, Description.objects.filter(person__in=among(keys))
    batches = {*rows.values_list("batch", flat=True).distinct() for rows in holders}
    Correction.objects.filter(person__in=among(keys), state__in=PRIVATE).delete()
    forget_spans(events)
    events.delete()
    people.delete()
    if batches:
        _blank_emptied(batches)
    return bool(batches)


def _blank_emptied(keys: Collection[int]) -> None:
    """A batch that held nobody else tells when they acted and what they did, and may bear their name."""
    emptied = Batch.objects.filter(pk__in=among(keys), state=Batch.State.IMPORTED)
    for model in Event, Description:
        emptied = emptied.exclude(Exists(model.objects.filter(batch=OuterRef("pk"))))
    for batch in emptied.exclude(name=""):
        batch.name, batch.accepted, batch.duplicates = EMPTIED, 0, 0
        batch.report |= {"people": 0, "actions": {}}
        batch.save(update_fields=["name", "accepted", "duplicates", "report"])
    for holder in Person, Item:
        emptied = emptied.exclude(Exists(holder.objects.filter(batch=OuterRef("pk"))))
    emptied.filter(name="").delete()
