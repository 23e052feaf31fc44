"""Sorting documents into new items and repeats, and storing them as one import."""

import hashlib
import re
from dataclasses import dataclass
from typing import Any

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
    repeat_by: str = ""  # content, DOI or URL; empty for a new item
    completed: bool = False  # the repeat brought something that the item lacked


def _words(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def _content_mark(document: Document) -> str:
    """The same whatever the format, spacing or letter case."""
    described = f"{document.title} {document.authors} {document.year}"
    content = described if document.is_reference else document.text
    return "#" + hashlib.sha256(re.sub(r"\s+", "", content.casefold()).encode()).hexdigest()[:32]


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
        self._items = Item.objects.filter(ontology=ontology, batch__version__isnull=False)

    def place(self, document: Document, *fetched_from: str) -> Placed:
        content, address = _content_mark(document), normal_address(document.url)
        doi = f"doi:{document.doi}" if document.doi else address if address.startswith("doi:") else ""
        seen = document.seen_doi and f"doi:{document.seen_doi}"
        fetched = [normal_address(url) for url in fetched_from]
        sure = [(content, "content"), (doi, "DOI"), *((key, "URL") for key in fetched)]
        # Works may share a URL, and a DOI on a first page may be cited. These need the titles to agree.
        likely = [(address, "URL"), (seen, "DOI"), (seen and f"?{seen}", "DOI"), (doi and f"?{doi}", "DOI")]
        for key, sign in sure + likely:
            ident = key and self._known(key)
            if ident and ((key, sign) in sure or self._agrees(document, ident)):
                placed = Placed(ident, sign, self.completing and self._complete(ident, document))
                break
        else:
            placed = Placed(self._add(document, content))
        if self.completing or not placed.repeat_by:
            for key in content, doi, address, seen and f"?{seen}", *fetched:
                if key and not self._known(key):
                    self.marks[key] = placed.ident
        return placed

    def _known(self, key: str) -> str | None:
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

    def _add(self, document: Document, content: str) -> str:
        ident = document.citation_key[: limits.ID_LENGTH - 20]
        if not ident or ident in self.records or ident in self.shelf.idents:
            ident = f"{ident or 'doc'}-{content[1:13]}"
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
