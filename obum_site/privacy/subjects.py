"""The names by which people's data is found. A name counts only in a place where a person is meant."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from core.tables import fold_header
from ontology_admin.models import Ontology
from propagation.imports.sql import among
from propagation.models import Person
from recommender.library.matching import NAME_ATTRIBUTES

_ENCODINGS = ("utf-8", "utf-16-le", "cp1252")
_PACKED = (b"\x1f\x8b", b"PK", b"\xd0\xcf")
_WORD = re.compile(r"[^\s\"',;:|{}\[\]]+")


@dataclass(frozen=True)
class Subject:
    """One person or several. An id needs no stored person: a rejected row or a source may be all there is."""

    idents: frozenset[str]
    keys: frozenset[int] = frozenset()
    logins: frozenset[str] = frozenset()  # what an access log may call them, in folded case

    @classmethod
    def of(cls, ident: str, person: Person | None) -> Self:
        attributes = person.attributes if person else {}
        names = [value for name, value in attributes.items() if fold_header(name) in NAME_ATTRIBUTES]
        logins = frozenset(str(name).casefold() for name in (ident, *names))
        return cls(frozenset([ident]), frozenset([person.pk] if person else []), logins)

    @classmethod
    def from_json(cls, stored: Sequence[dict[str, Any]]) -> Self:
        """Everybody in a list of what `to_json` gave."""
        fields = ("idents", "keys", "logins")
        return cls(*(frozenset(*one[field] for one in stored) for field in fields))

    def to_json(self) -> dict[str, Any]:
        return {"idents": sorted(self.idents), "keys": sorted(self.keys), "logins": sorted(self.logins)}

    @cached_property
    def unmistakable(self) -> frozenset[str]:
        """In a broken line, a number is more likely a rating or a part of a date than an id."""
        return frozenset(name for name in self.idents | self.logins if any(map(str.isalpha, name)))

    def is_named_in(self, broken_line: Iterable[str]) -> bool:
        """For cells whose columns are not known."""
        names = (name for cell in broken_line for name in (cell, *cell.split('"'), *_WORD.findall(cell)))
        return not self.unmistakable.isdisjoint(names)

    def may_be_in(self, data: bytes) -> bool:
        """For a file that cannot be read as what it should be. Packed content may hold anything."""
        spellings = (ident.encode(code, "ignore") for ident in self.idents for code in _ENCODINGS)
        return data.startswith(_PACKED) or any(spelling in data for spelling in spellings)


def stored_people(ontology: Ontology, idents: Collection[str]) -> dict[str, Person]:
    """Also those of an import that is still running."""
    found = Person.objects.filter(ontology=ontology, ident__in=among(idents)) if idents else ()
    return {person.ident: person for person in found}
