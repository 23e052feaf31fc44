"""Sorting documents into new items and repeats, and storing them as one import."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from core import limits
from core.bulk import insert_rows
from ontology_admin.models import Ontology
from propagation.imports.descriptions import DescriptionWriter
from propagation.imports.writer import keys_of
from propagation.models import Batch, FeedbackState, Item
from propagation.reading import Records
from recommender.documents import Document
from recommender.documents.addresses import normal_address
from recommender.library.query import WORD
from recommender.library.shelf import shelf_of
from recommender.models.library import Mark

FIELDS = tuple(Item.UNDESCRIBED)
OPENING_CHARACTERS = 600


@dataclass(frozen=True)
class Placed:
    ident: str
    repeat_by: str = ""  # content, DOI, URL or id; empty for a new item
    completed: bool = False  # the repeat brought something that the item lacked


def _words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


class Signs(NamedTuple):
    """What a document may be known by, in the form of marks. Those that it lacks are empty."""

    content: str
    doi: str
    seen_doi: str
    address: str
    fetched: list[str]

    @property
    def marks(self) -> list[str]:
        return [
            key
            for key in (self.content, self.doi, _guessed(self.seen_doi), self.address, *self.fetched)
            if key
        ]


def _signs(document: Document, fetched_from: tuple[str, ...]) -> Signs:
    content = (
        f"{document.title} {document.authors} {document.year}" if document.is_reference else document.text
    )
    address = normal_address(document.url)
    return Signs(
        content="#" + _digest(re.sub(r"\s+", "", content.casefold())),
        doi=f"doi:{document.doi}" if document.doi else address if address.startswith("doi:") else "",
        seen_doi=document.seen_doi and f"doi:{document.seen_doi}",
        address=address,
        fetched=[normal_address(url) for url in fetched_from],
    )


def _guessed(doi: str) -> str:
    return doi and f"?{doi}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _is_titled(title: str, other_title: str, other_text: str) -> bool:
    wanted = " ".join(_words(title))
    return f" {wanted} " in f" {' '.join(_words(f'{other_title} {other_text[:OPENING_CHARACTERS]}'))} "


class Intake:
    """With `completing`, a repeat fills its item's empty fields and may bring a longer text."""

    def __init__(self, ontology: Ontology, concept: int | None = None, *, completing: bool = False) -> None:
        self.ontology, self.concept, self.completing = ontology, concept, completing
        self.shelf = shelf_of(ontology)
        self.records: dict[str, dict[str, Any]] = {}
        self.marks: dict[str, str] = {}
        self._with_doi: set[str] = set()
        self._items = Item.objects.filter(ontology=ontology, batch__version__isnull=False)

    def place(self, document: Document, *fetched_from: str) -> Placed:
        signs = _signs(document, fetched_from)
        ident, by = self._repeated(document, signs) or (self._add(document, signs), "")
        if self.completing or not by:
            self.marks |= {key: ident for key in signs.marks if not self._known(key)}
            if signs.doi:
                self._with_doi.add(ident)
        return Placed(ident, by, bool(by) and self.completing and self._complete(ident, document))

    def _repeated(self, document: Document, signs: Signs) -> tuple[str, str] | None:
        """The item that the document repeats, and what shows it."""
        for key, by in (signs.doi, "DOI"), *((key, "URL") for key in signs.fetched):
            if ident := self._known(key):
                return ident, by
        seen, key = signs.seen_doi, document.citation_key
        # Works may share a URL or a key, and a DOI on a first page may be cited. So their titles must agree.
        candidates = [
            (self._known(signs.content), "content"),
            (self._known(signs.address), "URL"),
            (self._known(seen) or self._known(_guessed(seen)) or self._known(_guessed(signs.doi)), "DOI"),
            (key if key and self._is_taken(key) else None, "id"),
        ]
        for ident, by in candidates:
            if not ident or (document.is_reference and signs.doi and self._has_doi(ident)):
                continue  # two DOIs are two works, even if both are called "Editorial"
            if by == "content" or self._agrees(document, ident):
                return ident, by
        return None

    def _is_taken(self, ident: str) -> bool:
        return ident in self.records or ident in self.shelf.idents

    def _has_doi(self, ident: str) -> bool:
        return ident in self._with_doi or ident in self.shelf.with_doi

    def _known(self, key: str) -> str | None:
        if not key:
            return None
        stored = self.shelf.marks if key.startswith(("#", "?")) else self.shelf.addresses
        return stored.get(key) or self.marks.get(key)

    def _fields(self, ident: str) -> dict[str, Any]:
        stored = self._items.filter(ident=ident).values(*FIELDS).first()
        return {**(stored or Item.UNDESCRIBED), **self.records.get(ident, {})}

    def _agrees(self, document: Document, ident: str) -> bool:
        known = self._fields(ident)
        return (
            not known["title"]
            or _is_titled(known["title"], document.title, document.text)
            or _is_titled(document.title, known["title"], known["text"])
        )

    def _complete(self, ident: str, document: Document) -> bool:
        known = self._fields(ident)
        brought = {
            name: getattr(document, name) for name in FIELDS if getattr(document, name) and not known[name]
        }
        if len(document.text) > 2 * len(known["text"]):
            brought["text"] = document.text
        if brought:
            self.records.setdefault(ident, {}).update(brought)
        return bool(brought)

    def _add(self, document: Document, signs: Signs) -> str:
        ident = document.citation_key[: limits.ID_LENGTH - 20]
        if not ident or self._is_taken(ident):
            ident = f"{ident or 'doc'}-{_digest(signs.content + signs.doi)[:12]}"
        self.records[ident] = {name: getattr(document, name) for name in FIELDS}
        if self.concept is not None:
            self.records[ident]["tags"] = {self.concept: 1.0}
        return ident


class DocumentWriter(DescriptionWriter):
    """Stores an intake's items, and their marks along with them."""

    chunk_rows = 1000

    def __init__(self, batch: Batch, intake: Intake) -> None:
        batch.kind = "items"
        super().__init__(batch, Records(intake.records, []))
        self.marks = intake.marks

    def settle(self, state: FeedbackState) -> None:
        super().settle(state)
        keys = keys_of(Item.objects.filter(ontology_id=state.pk), set(self.marks.values()))
        rows = ((self.batch.pk, keys[ident], key) for key, ident in self.marks.items() if ident in keys)
        insert_rows(Mark, ("batch", "item", "key"), rows)
