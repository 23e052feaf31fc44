"""What makes two rows of feedback the same event.

Fingerprints are stored, so the recipe below must never change.
"""

import re
from collections.abc import Callable
from hashlib import blake2b

from propagation.reading import FeedbackRows

_SPAN = 2**64


def _id_prefix(ontology_uid: str) -> str:
    return f"obum-{ontology_uid[:8]}-"


def exported_id_maker(ontology_uid: str) -> Callable[[int, int | None], str]:
    """Gives the id by which this ontology knows an exported event again, from its key and fingerprint.

    The id holds the fingerprint or, for an event that has none, the key, which then serves as one.
    """
    prefix = _id_prefix(ontology_uid)
    return lambda pk, fingerprint: f"{prefix}{(pk if fingerprint is None else fingerprint) % _SPAN:x}"


class Fingerprinter:
    """Gives each row a 64-bit number, or None if the row always counts. Rows must come in file order."""

    def __init__(self, ontology_uid: str, file_digest: str) -> None:
        self._seed = blake2b(ontology_uid.encode(), digest_size=8)
        self._file = file_digest
        self._own_id = re.compile(_id_prefix(ontology_uid) + "([0-9a-f]{1,16})")
        self.returned: list[int] = []  # the fingerprints of the last chunk's rows that this ontology exported
        self._occurrences: dict[int, int] = {}

    def of_rows(self, rows: FeedbackRows, chunk: slice) -> list[int | None]:
        columns = (rows.id, rows.lines, rows.time, rows.person, rows.concept, rows.item, rows.action)
        numbers = (rows.value, rows.rating, rows.quality)
        prints: list[int | None] = []
        self.returned = []
        for row_id, line, time, person, concept, item, action, value, rating, quality in zip(
            *(column[chunk] for column in (*columns, *numbers)), strict=True
        ):
            if row_id is not None and (own := self._own_id.fullmatch(row_id)):
                self.returned.append(int.from_bytes(int(own[1], 16).to_bytes(8), signed=True))
                prints.append(self.returned[-1])
            elif row_id is not None:
                prints.append(self._hash(f"id\0{row_id}"))
            elif not self._file:
                prints.append(None)
            elif time is None:
                prints.append(self._hash(f"file\0{self._file}\0{line}"))
            else:
                target = f"item {item}" if concept is None else concept
                first = self._hash(
                    f"row\0{person}\0{target}\0{action or ''}\0{value} {rating} {quality} {time}"
                )
                count = self._occurrences[first] = self._occurrences.get(first, 0) + 1
                prints.append(first if count == 1 else self._hash(f"repeat\0{first}\0{count}"))
        return prints

    def _hash(self, text: str) -> int:
        state = self._seed.copy()
        state.update(text.encode())
        return int.from_bytes(state.digest(), signed=True)
