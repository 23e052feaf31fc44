"""RDF statements as plain values, grouped by subject in the order of the source."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeGuard

from . import vocabulary as v


class Literal(NamedTuple):
    text: str
    language: str = ""
    datatype: str = ""  # empty for plain and language-tagged text


Term = str | Literal  # a str is an IRI, or a blank node if it starts with "_:"


def is_blank(term: Term) -> TypeGuard[str]:
    return isinstance(term, str) and term.startswith("_:")


def is_named(term: Term) -> TypeGuard[str]:
    return isinstance(term, str) and not term.startswith("_:")


class Graph:
    """A set of statements. Blank nodes are numbered as they appear, so equal input gives equal names."""

    def __init__(self) -> None:
        self.about: dict[str, dict[str, dict[Term, None]]] = {}  # subject, predicate, ordered objects
        self.prefixes: dict[str, str] = {}
        self._blanks = 0

    def blank(self) -> str:
        self._blanks += 1
        return f"_:b{self._blanks}"

    def add(self, subject: str, predicate: str, value: Term) -> None:
        self.about.setdefault(subject, {}).setdefault(predicate, {})[value] = None

    def discard(self, subject: str, predicate: str, value: Term) -> bool:
        """Removes a statement, and says whether it was there."""
        said = self.about.get(subject, {})
        if value not in said.get(predicate, ()):
            return False
        del said[predicate][value]
        if not said[predicate]:
            del said[predicate]
        if not said:
            del self.about[subject]
        return True

    def add_list(self, members: Iterable[Term], add: Callable[[str, str, Term], None] | None = None) -> str:
        """The head of a new RDF list, whose statements go through `add` if that is given."""
        head, add = v.NIL, add or self.add
        for member in reversed(list(members)):
            head, rest = self.blank(), head
            add(head, v.FIRST, member)
            add(head, v.REST, rest)
        return head

    def objects(self, subject: Term, predicate: str) -> list[Term]:
        said = self.about.get(subject) if isinstance(subject, str) else None
        return list(said.get(predicate, ())) if said else []

    def value(self, subject: Term, predicate: str) -> Term:
        """One object, or "" if there is none."""
        said = self.about.get(subject) if isinstance(subject, str) else None
        return next(iter(said.get(predicate, ())), "") if said else ""

    def members(self, head: Term) -> list[Term]:
        """The members of an RDF list, which may be broken or circular."""
        cells: dict[Term, Term] = {}
        while head not in cells and (member := self.value(head, v.FIRST)):
            cells[head] = member
            head = self.value(head, v.REST)
        return list(cells.values())

    def of_type(self, kind: str) -> list[str]:
        return [subject for subject, said in self.about.items() if kind in said.get(v.TYPE, ())]

    def __iter__(self) -> Iterator[tuple[str, str, Term]]:
        for subject, said in self.about.items():
            for predicate, values in said.items():
                for value in values:
                    yield subject, predicate, value
