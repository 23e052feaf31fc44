"""Everything that is held about one person, as tables that name nobody else."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from core.errors import InputError
from obum_site.exports.tables import table_of
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.models import Description, Event, Person
from propagation.people.events import moment
from recommender.models import Click, Invitation, Showing, Subscription
from recommender.participants.adding import fetch_paper
from studies.models import Answer, Respondent

from . import sources, uploads
from .subjects import Subject, stored_people

PROFILE_CONCEPTS = 1000

Record = dict[str, Any]


@dataclass
class Holder:
    """`person` is None for an id that only a file, a source or an unfinished questionnaire has."""

    ontology: Ontology
    ident: str

    @cached_property
    def person(self) -> Person | None:
        return stored_people(self.ontology, [self.ident]).get(self.ident)

    @cached_property
    def subject(self) -> Subject:
        return Subject.of(self.ident, self.person)

    def table(self, kind: str, **options: Any) -> Iterator[Record]:
        """Their rows of an export. One that does not exist yet, such as a first daily run's, has none."""
        if self.person:
            with suppress(InputError):
                table = table_of(self.ontology, kind, person=self.person, **options)
                yield from (dict(zip(table.header[1:], row[1:], strict=True)) for row in table.rows)

    def concept(self, key: int | None) -> str | None:
        ids = snapshot_of(self.ontology).ids
        return ids[key] if key is not None and key < len(ids) else None


class Section(NamedTuple):
    title: str
    records: Callable[[Holder], Iterable[Record]]
    is_quick: bool = True  # otherwise it is computed or searched for, which only a download waits for


def _details(held: Holder) -> Iterator[Record]:
    if (person := held.person) is None:
        return
    facts: list[tuple[str, Any]] = [("id", person.ident)]
    facts += [(f"attribute: {name}", value) for name, value in person.attributes.items()]
    said = Description.objects.filter(person=person).values_list("fields", flat=True)
    earlier = {pair for fields in said for pair in fields.items() if pair[1]} - person.attributes.items()
    facts += [(f"earlier attribute: {name}", value) for name, value in sorted(earlier)]
    facts += [("cohort", name) for name in person.cohorts.values_list("name", flat=True)]
    if account := person.account:
        facts += [("account", account.username), ("account's name", account.get_full_name())]
        facts += [("account's e-mail", account.email), ("last sign-in", account.last_login)]
    for link in Invitation.objects.filter(person=person):
        facts += [("invited", link.issued), ("invitation", link.state), ("last visit", link.last_visit)]
    for wish in Subscription.objects.filter(person=person):
        facts += [("weekly mail to", wish.address), ("unconfirmed address", wish.unconfirmed)]
        facts += [("last mail", wish.sent), ("mail error", wish.error)]
    fetches = held.ontology.jobs.filter(kind=fetch_paper.name, arguments__person_id=person.pk)
    facts += [("asked to fetch", job.arguments["url"]) for job in fetches]
    yield from ({"detail": name, "value": value} for name, value in facts if value)


def _repeats(held: Holder) -> Iterator[Record]:
    stored = Event.objects.filter(person__in=held.subject.keys, duplicate=True).order_by("pk")
    plain = ("action", "value", "rating", "quality")
    for key, item, time, *rest in stored.values_list("concept", "item__ident", "time", *plain):
        target = {"concept": held.concept(key), "item": item}
        yield target | dict(zip(plain, rest, strict=True)) | {"time": moment(time)}


def _encounters(held: Holder) -> Iterator[Record]:
    for what, model in ("shown", Showing), ("opened", Click):
        stored = model.objects.filter(person__in=held.subject.keys).order_by("time", "pk")
        plain = ("channel", "method", "position", "on_top_topic", "treatment")
        for time, item, title, topic, *rest in stored.values_list(
            "time", "item__ident", "item__title", "topic", *plain
        ):
            record = {"time": moment(time), "what": what, "item": item, "title": title}
            yield record | {"topic": held.concept(topic), **dict(zip(plain, rest, strict=True))}


def _corrections(held: Holder) -> Iterator[Record]:
    for said in held.person.corrections.select_related("item").order_by("pk") if held.person else ():
        concepts = {"concept": held.concept(said.concept), "previous": held.concept(said.previous)}
        yield {"item": said.item.ident, **concepts, "state": said.state, "time": said.changed}


def _respondents(held: Holder) -> Any:
    return Respondent.objects.filter(questionnaire__ontology=held.ontology, pseudonym=held.ident)


def _consent(held: Holder) -> Iterator[Record]:
    for given in _respondents(held):
        times = {"consented": given.consented, "finished": given.finished}
        yield {"questionnaire": given.questionnaire.title, **times, "consent": given.consent}


def _answers(held: Holder) -> Iterator[Record]:
    given = Answer.objects.filter(respondent__in=_respondents(held)).exclude(answered=None)
    for answer in given.select_related("respondent__questionnaire"):
        asked = answer.respondent.questionnaire
        about = {"questionnaire": asked.title, "question": asked.question, "label": answer.label}
        yield about | {"answer": answer.value, "low": asked.low, "high": asked.high, "time": answer.answered}


def _trials(held: Holder) -> Iterator[Record]:
    for place in held.person.assignments.select_related("group__trial") if held.person else ():
        yield {"trial": place.group.trial.name, "group": place.group.name, "joined": moment(place.joined)}


def _profiles(held: Holder) -> Iterator[Record]:
    for name in held.ontology.contexts.values_list("name", flat=True):
        rows = held.table("profiles", context=name, top=PROFILE_CONCEPTS)
        yield from ({"context": name, **row} for row in rows if row["interest"])


def _scores(held: Holder) -> Iterator[Record]:
    for run in held.ontology.runs.exclude(scores="").values_list("pk", flat=True):
        yield from ({"run": run, **row} for row in held.table("run_people", run=run))


SECTIONS = {
    "details": Section("Id, attributes, cohorts, account and mail", _details),
    "events": Section("Events", lambda held: held.table("events", guesses=True)),
    "repeated-events": Section("Events that were imported twice, and count once", _repeats),
    "drawn-interests": Section("Drawn interests", lambda held: held.table("drawn")),
    "shown-and-opened": Section("Items shown and opened", _encounters),
    "corrections": Section("Corrections of items' topics", _corrections),
    "consent": Section("Consent to questionnaires", _consent),
    "answers": Section("Answers to questionnaires", _answers),
    "trials": Section("Places in trials", _trials),
    "rejected-rows": Section(
        "Rows that imports rejected", lambda held: uploads.own_rejected_rows(held.ontology, held.subject)
    ),
    "publications-and-relations": Section(
        "Publications and relations", lambda held: sources.own_facts(held.ontology, held.subject)
    ),
    "waiting-rows": Section(
        "Rows that wait to be imported",
        lambda held: uploads.own_waiting_rows(held.ontology, held.subject),
        False,
    ),
    "profiles": Section("Interests computed in each context", _profiles, False),
    "recommendations": Section("Latest recommendations", lambda held: held.table("recommendations"), False),
    "run-results": Section("How well each stored run predicted the feedback", _scores, False),
}


def counts_of(ontology: Ontology, ident: str) -> list[Record]:
    """The sections that have rows. Empty if nothing is held under this id."""
    held = Holder(ontology, ident)
    wanted = ((name, section) for name, section in SECTIONS.items() if section.is_quick or not held.person)
    counts = ((name, section, sum(1 for _ in section.records(held))) for name, section in wanted)
    return [{"name": name, "title": section.title, "rows": rows} for name, section, rows in counts if rows]


def require_held(ontology: Ontology, ident: str) -> None:
    """A mistyped id must not pass for a person whose data has been handed over or erased."""
    if not stored_people(ontology, [ident]) and not counts_of(ontology, ident):
        raise NothingHeldError(f"Nothing is held under the id “{ident}”.")


class NothingHeldError(InputError):
    """The API answers 404."""
