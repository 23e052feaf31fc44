"""People's rows in the files of imports: those that were rejected, and those that still wait."""

import csv
import hashlib
import io
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from core.errors import ConflictError, InputError
from core.files import unpack
from core.tables import Table, csv_lines
from core.tables.writing import unguard_formula
from ontology_admin.models import Ontology
from propagation.imports.checking import check_feedback, interpret_for
from propagation.imports.fingerprints import fingerprints_of
from propagation.imports.sql import among
from propagation.imports.staging import discard, upload_content
from propagation.models import Batch, Event, Person
from propagation.reading import Interpretation, open_table
from recommender.library.watching import MANY_PEOPLE

from .subjects import Subject

LOG_HEADER = ["file", "line", "reason", "user", "url"]
ROWS_COMPARED = 1000

Cells = Sequence[str]
Test = Callable[[Cells], bool]


class Waiting(NamedTuple):
    """A staged table. `place` is that of its column of people, if that is known."""

    table: Table
    interpretation: Interpretation
    place: int | None
    digest: str

    def rows(self) -> Iterator[Cells]:
        return chain((cells for _, cells in self.table.rows()), (row.cells for row in self.table.bad_rows))


def own_rejected_rows(ontology: Ontology, subject: Subject) -> Iterator[dict[str, str]]:
    for batch in _with_rejected_rows(ontology):
        if header := next(rows := _rejected_rows(batch), None):
            is_theirs = _rejected_test(batch, header, subject, surely=True)
            yield from (_named(header, row) for row in rows if is_theirs(row))


def own_waiting_rows(ontology: Ontology, subject: Subject) -> Iterator[dict[str, str]]:
    for batch in _staged(ontology):
        if (waiting := _open(batch)) and waiting.place is not None:
            header = waiting.table.header
            is_theirs = _column_test(waiting.place, len(header), subject, surely=True)
            yield from (_named(header, row) for row in waiting.rows() if is_theirs(row))


def scrub_rejected_rows(ontology: Ontology, subject: Subject) -> None:
    for batch in _with_rejected_rows(ontology):
        if not (header := next(rows := _rejected_rows(batch), None)):
            continue
        is_theirs = _rejected_test(batch, header, subject)
        if lines := {row[header.index("line")] for row in rows if is_theirs(row)}:
            changes: dict[str, Any] = {}
            if header != LOG_HEADER:  # a table's reasons quote their first row
                reasons = batch.report.get("rejections", [])
                others = [kind for kind in reasons if str(kind["line"]) not in lines]
                changes["report"] = batch.report | {"rejections": others}
            next(rows := _rejected_rows(batch))
            kept = ([unguard_formula(cell) for cell in row] for row in rows if not is_theirs(row))
            _replace(batch, "rejected_rows", csv_lines(header, kept), **changes)


def scrub_waiting_uploads(ontology: Ontology, subject: Subject) -> int:
    """Returns how many had to be discarded, as their other rows could not be kept safely."""
    discarded = 0
    for batch in _staged(ontology):
        waiting = _open(batch)
        if not (_scrub_waiting(batch, waiting, subject) if waiting else _is_free_of(batch, subject)):
            with suppress(ConflictError):  # its import has just been started, and is waited for
                discard(batch)
                discarded += 1
    return discarded


def _is_free_of(batch: Batch, subject: Subject) -> bool:
    with suppress(FileNotFoundError):
        return not subject.may_be_in(upload_content(batch))
    return True


def _scrub_waiting(batch: Batch, waiting: Waiting, subject: Subject) -> bool:
    table = waiting.table
    if waiting.interpretation.kind == "items":
        return True
    if waiting.place is None:
        return all(subject.idents.isdisjoint(row) for row in chain([table.header], waiting.rows()))
    is_theirs = _column_test(waiting.place, len(table.header), subject)
    if not any(map(is_theirs, waiting.rows())):
        return True
    if all(map(is_theirs, waiting.rows())) or _would_count_twice(batch, waiting):
        return False
    lines = csv_lines(table.header, (row for row in waiting.rows() if not is_theirs(row)))
    # What was evident from the whole file, such as the order of dates, may not be from the rest.
    _replace(batch, "upload", lines, interpretation=waiting.interpretation.to_json())
    return True


def _would_count_twice(batch: Batch, waiting: Waiting) -> bool:
    """Rows without time or id are known as repeats only while their file stays the same, byte for byte."""
    if waiting.interpretation.kind != "feedback":
        return False
    try:
        rows, _ = check_feedback(batch.ontology, waiting.table, waiting.interpretation, any_item=True)
    except InputError:
        return False
    prints = fingerprints_of(rows, batch.ontology.uid.hex, waiting.digest).value.tolist()
    bare = [mark for mark, time, name in zip(prints, rows.time, rows.id, strict=True) if time is name is None]
    sample = bare[:: len(bare) // ROWS_COMPARED + 1]
    return bool(sample) and Event.objects.filter(fingerprint__in=among(sample)).exists()


def _staged(ontology: Ontology) -> QuerySet[Batch]:
    return ontology.batches.filter(state=Batch.State.STAGED).exclude(upload="")


def _with_rejected_rows(ontology: Ontology) -> QuerySet[Batch]:
    return ontology.batches.filter(state=Batch.State.IMPORTED).exclude(rejected_rows="").exclude(kind="items")


def _open(batch: Batch) -> Waiting | None:
    chosen = Interpretation.from_json(batch.interpretation)
    try:
        data = unpack(batch.name, upload_content(batch))[1]
        table = open_table(batch.name, data, chosen)
        interpretation = interpret_for(batch.ontology, table, chosen)[0]
    except InputError, FileNotFoundError:
        return None
    column = interpretation.columns.get("person")
    place = table.find(column) if column else None
    return Waiting(table, interpretation, place, hashlib.sha256(data).hexdigest())


def _rejected_rows(batch: Batch) -> Iterator[list[str]]:
    """The header, then the rows."""
    with suppress(FileNotFoundError), default_storage.open(batch.rejected_rows.name or "") as file:
        yield from csv.reader(io.TextIOWrapper(file, "utf-8-sig", newline=""))


def _rejected_test(batch: Batch, header: list[str], subject: Subject, *, surely: bool = False) -> Test:
    if header == LOG_HEADER:
        return _log_test(batch, subject, surely)
    first = 2  # after `line` and `reason`
    column = batch.interpretation.get("columns", {}).get("person")
    own = [unguard_formula(cell) for cell in header[first:]]
    place = own.index(column) if column in own else len(own)
    is_theirs = _column_test(place, len(own), subject, surely=surely)
    return lambda row: is_theirs([unguard_formula(cell) for cell in row[first:]])


def _column_test(place: int, width: int, subject: Subject, *, surely: bool = False) -> Test:
    """A broken row that names them is erased, but never shown to them: it may be somebody else's."""

    def is_theirs(row: Cells) -> bool:
        if len(row) == width > place:
            return row[place] in subject.idents
        in_place = place < len(row) and row[place].strip() in subject.idents
        return not surely and (in_place or subject.is_named_in(row))

    return is_theirs


def _log_test(batch: Batch, subject: Subject, surely: bool) -> Test:
    others = set(Person.objects.filter(ontology_id=batch.ontology_id).values_list("ident", flat=True))

    def is_theirs(row: Cells) -> bool:
        line = dict(zip(LOG_HEADER, map(unguard_formula, row), strict=False))
        user = line["user"]
        if user in subject.idents or user in others:
            return user in subject.idents
        if surely and line["reason"] == MANY_PEOPLE:
            return False
        return not subject.logins.isdisjoint([user.casefold(), user.rpartition("\\")[2].casefold()])

    return is_theirs


def _named(header: Cells, row: Cells) -> dict[str, str]:
    """Without the file's name and line, which say nothing about the person."""
    cells = zip(map(unguard_formula, header), map(unguard_formula, row), strict=False)
    return {name: cell for name, cell in cells if name not in ("file", "line")}


def _replace(batch: Batch, field: str, lines: Iterable[str], **changes: Any) -> None:
    """The new file is whole before the row names it. It is dropped if the batch has moved on."""
    stored = getattr(batch, field)
    unchanged = Batch.objects.filter(pk=batch.pk, state=batch.state, **{field: (old := stored.name)})
    with tempfile.TemporaryFile() as file:
        file.writelines(line.encode(errors="replace") for line in lines)
        stored.save(field, File(file), save=False)
    new = getattr(batch, field).name
    default_storage.delete(old if unchanged.update(**{field: new}, **changes) else new)
