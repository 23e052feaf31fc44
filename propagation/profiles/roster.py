"""An ontology's people in memory, and the cohorts that they form."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import orjson
from django.db.models import QuerySet
from numpy.typing import NDArray

from core.errors import InputError
from core.memo import Memo
from ontology_admin.models import Ontology
from ontology_admin.store import json_text
from propagation.engine.arrays import places_in
from propagation.models import Cohort, Person

EVERYONE = "everyone"
# A column with more distinct values, such as a name or a postcode, describes people and does not group them.
MOST_VALUES_PER_ATTRIBUTE = 100
# Below this size a cohort's mean gives its members away.
SMALLEST_ANONYMOUS_COHORT = 5

Numbers = NDArray[np.int64]


class Members(NamedTuple):
    """A cohort: `everyone`, `ATTRIBUTE=VALUE`, or the name of a saved selection."""

    name: str
    people: Numbers  # rising

    @property
    def title(self) -> str:
        return "Everyone" if self.name == EVERYONE else self.name.replace("=", ": ", 1)


@dataclass(frozen=True, eq=False)
class Roster:
    """A person's number is their position here, and their row in everything computed for everyone."""

    pks: Numbers
    ids: list[str]
    attribute_texts: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> dict[str, int]:
        return {ident: number for number, ident in enumerate(self.ids)}

    def attributes(self, number: int) -> dict[str, str]:
        return dict(orjson.loads(self.attribute_texts[number]))

    def numbers(self, pks: Any) -> Numbers:
        """The number for each primary key, and -1 for a person who is not on the roster."""
        return places_in(self.pks, pks)

    def with_people(self, changed: Roster) -> Roster:
        """A roster on which these people are added or replaced."""
        if len(self) and changed.pks.min(initial=self.pks[-1] + 1) > self.pks[-1]:
            texts = self.attribute_texts + changed.attribute_texts
            later = Roster(np.concatenate([self.pks, changed.pks]), self.ids + changed.ids, texts)
            if "by_attribute" in vars(self) and set(changed.attribute_texts) <= {"{}"}:
                vars(later)["by_attribute"] = self.by_attribute
            return later
        pks, firsts = np.unique(np.concatenate([changed.pks, self.pks]), return_index=True)
        ids, texts = changed.ids + self.ids, changed.attribute_texts + self.attribute_texts
        return Roster(pks, [ids[at] for at in firsts.tolist()], [texts[at] for at in firsts.tolist()])

    @cached_property
    def by_attribute(self) -> dict[str, Members]:
        alike: dict[str, list[int]] = defaultdict(list)
        for number, text in enumerate(self.attribute_texts):
            alike[text].append(number)
        groups: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for numbers in alike.values():
            for attribute, value in self.attributes(numbers[0]).items():
                if value != "":
                    groups[attribute][value] += numbers
        return {
            (name := f"{attribute}={value}"): Members(name, np.sort(values[value]))
            for attribute, values in sorted(groups.items())
            if len(values) <= MOST_VALUES_PER_ATTRIBUTE
            for value in sorted(values)
        }


class _Reading(NamedTuple):
    epoch: int
    version: int
    roster: Roster


_rosters: Memo[Roster] = Memo(size=8)
_last_read: Memo[_Reading] = Memo(size=8)


def roster_of(ontology: Ontology) -> Roster:
    return _rosters.get((ontology.uid, ontology.feedback.people_version), lambda: _read(ontology))


def _read(ontology: Ontology) -> Roster:
    """People belong to the last batch that described them, so within an epoch newer batches say all."""
    state, known = ontology.feedback, _last_read.peek(ontology.uid)
    if known and known.epoch == state.epoch and known.version <= state.version:
        newer = Person.objects.filter(batch__ontology=ontology, batch__version__gt=known.version)
        roster = known.roster.with_people(_listed(newer))
    else:
        roster = _listed(Person.objects.published(ontology.pk))
    return _last_read.put(ontology.uid, _Reading(state.epoch, state.version, roster)).roster


def _listed(people: QuerySet[Person]) -> Roster:
    rows = sorted(people.values_list("pk", "ident", json_text("attributes")))
    return Roster(np.array([r[0] for r in rows], np.int64), [r[1] for r in rows], [r[2] for r in rows])


def cohorts_of(ontology: Ontology) -> list[Members]:
    """Everyone, then the saved selections, then the cohorts by attribute."""
    roster = roster_of(ontology)
    saved = _members(roster, list(ontology.cohorts.all()))
    return [Members(EVERYONE, np.arange(len(roster))), *saved, *roster.by_attribute.values()]


def cohort_named(ontology: Ontology, name: str) -> Members:
    roster = roster_of(ontology)
    if name == EVERYONE:
        return Members(EVERYONE, np.arange(len(roster)))
    if name in roster.by_attribute:
        return roster.by_attribute[name]
    if cohort := ontology.cohorts.filter(name=name).first():
        return _members(roster, [cohort])[0]
    raise InputError(f"There is no cohort “{name}”. Name a saved one, “{EVERYONE}” or ATTRIBUTE=VALUE.")


def _members(roster: Roster, cohorts: list[Cohort]) -> list[Members]:
    links = Cohort.members.through.objects.filter(cohort__in=cohorts).values_list("cohort", "person")
    owner, person = np.array(list(links), np.int64).reshape(-1, 2).T
    numbers = roster.numbers(person)
    return [Members(one.name, np.sort(numbers[(owner == one.pk) & (numbers >= 0)])) for one in cohorts]
