"""What a table is made from: the options, the ontology as it was at one moment, and whose rows are wanted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Any

from core.errors import InputError
from obum_site.exports.pseudonyms import new_pseudonyms
from ontology_admin.models import Ontology
from ontology_admin.snapshot import Snapshot, snapshot_of
from propagation.models import Person
from propagation.profiles.queries import saved_setup
from propagation.profiles.roster import EVERYONE, SMALLEST_ANONYMOUS_COHORT, Roster, cohort_named, roster_of
from propagation.profiles.setup import Setup, hierarchy_of
from propagation.reading.times import UNIX_EPOCH

Row = Sequence[Any]
Progress = Callable[[float], None]


@dataclass(frozen=True)
class Options:
    cohort: str = EVERYONE
    context: str = ""
    at: str = ""
    top: int = 10  # 0 is all
    branch: str = ""
    questionnaire: int | None = None
    run: int | None = None
    trial: int | None = None
    guesses: bool = False
    attributes: bool = False
    pseudonyms: bool = False


@dataclass
class Table:
    """`rows` can be read once. No cursor stays open between two rows, so the reader may write."""

    header: Sequence[str]
    rows: Iterable[Row]
    about: dict[str, Any] = field(default_factory=dict)  # all else that the rows depend on
    size: int | None = None  # the number of rows, where it is known beforehand


class Source:
    def __init__(
        self, ontology: Ontology, options: Options, person: Person | None, progress: Progress
    ) -> None:
        self.ontology = Ontology.objects.select_related("feedback").get(pk=ontology.pk)
        self.options, self.person, self.progress = options, person, progress
        self.name_of: Callable[[str], str] = new_pseudonyms() if options.pseudonyms else str

    @cached_property
    def snapshot(self) -> Snapshot:
        return snapshot_of(self.ontology)

    @cached_property
    def setup(self) -> Setup:
        return saved_setup(self.ontology, {"context": self.options.context, "at": self.options.at})

    @cached_property
    def roster(self) -> Roster:
        return roster_of(self.ontology)

    @cached_property
    def current_ids(self) -> list[str]:
        """By key, the id of the concept that now stands for each: after a merge, the survivor's."""
        ids, targets = self.snapshot.ids, hierarchy_of(self.snapshot).target.tolist()
        return [ids[key if target < 0 else target] for key, target in enumerate(targets)]

    @cached_property
    def people(self) -> list[int]:
        """The roster's numbers of those who are wanted, in the order of their rows."""
        if self.person:
            return [number for number in self.roster.numbers([self.person.pk]).tolist() if number >= 0]
        numbers = cohort_named(self.ontology, self.options.cohort).people.tolist()
        is_small = self.options.cohort != EVERYONE and len(numbers) < SMALLEST_ANONYMOUS_COHORT
        if self.options.pseudonyms and is_small:
            raise InputError(f"Pseudonyms cannot hide a cohort of fewer than {SMALLEST_ANONYMOUS_COHORT}.")
        return self.ordered(numbers, self.roster.ids.__getitem__)

    @cached_property
    def names(self) -> list[str]:
        """What each of `people` is called in the rows."""
        return [self.name_of(self.roster.ids[number]) for number in self.people]

    def ordered[T](self, things: Iterable[T], ident_of: Callable[[T], str]) -> list[T]:
        """As given or else by pseudonym, since the usual order would tell who is who."""
        if self.options.pseudonyms:
            return sorted(things, key=lambda thing: self.name_of(ident_of(thing)))
        return list(things)

    def wanted(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Of rows that begin with a person's id, those of `people`, in their order and under their names."""
        own: dict[str, list[Row]] = {self.roster.ids[number]: [] for number in self.people}
        for row in rows:
            if row[0] in own:
                own[row[0]].append(row)
        for name, theirs in zip(self.names, own.values(), strict=True):
            yield from ([name, *row[1:]] for row in theirs)

    def blocks[T](self, things: Sequence[T], size: int, start: float = 0) -> Iterator[Sequence[T]]:
        """Reports progress, from `start` to 1."""
        for first in range(0, len(things), max(size, 1)):
            self.progress(start + (1 - start) * first / len(things))
            yield things[first : first + max(size, 1)]


def written(seconds: float) -> str:
    return (UNIX_EPOCH + timedelta(0, float(seconds))).isoformat() + "Z"
