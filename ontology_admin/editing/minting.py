"""Ids for new concepts, in the namespace and pattern of those that the ontology has."""

import re
import unicodedata
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

from core.files import unpack
from core.memo import Memo
from ontology_admin.creating import source_contents
lazy from ontology_admin.editing.workspace import Workspace

_SAMPLE = 300
_NUMBERED = re.compile(r"([A-Za-z_:-]*)([0-9]{1,18})")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_WORDS_KEPT = 12


class Spelling(NamedTuple):
    pattern: str
    spell: Callable[[list[str]], str]


def _camel(words: list[str]) -> str:
    return "".join(word[0].upper() + word[1:] for word in words)


# The first wins a tie, and serves an ontology that has no concepts yet.
_SPELLINGS = [
    Spelling(r"[a-z0-9]+(-[a-z0-9]+)*", lambda words: "-".join(words).lower()),
    Spelling(r"[a-z0-9]+(_[a-z0-9]+)*", lambda words: "_".join(words).lower()),
    Spelling(r"[A-Z][A-Za-z0-9]*", _camel),
    Spelling(r"[a-z][A-Za-z0-9]*", lambda words: words[0].lower() + _camel(words[1:])),
    Spelling(r"[A-Z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", lambda words: "_".join([_camel(words[:1]), *words[1:]])),
]

_source_texts: Memo[str] = Memo(size=2)
_highest: Memo[tuple[int, int]] = Memo(size=16)


class Minter:
    """Never gives an id that any concept has or had, since old feedback would then count for the new one."""

    def __init__(self, work: Workspace) -> None:
        self._work, self._namespace = work, work.ontology.namespace
        ids = work.snapshot.ids
        sample = [one for one in ids[:: len(ids) // _SAMPLE + 1] if one.startswith(self._namespace)]
        self._example = sample[0] if sample else ""
        self._tails = [one.removeprefix(self._namespace) for one in sample]
        self._patterned = self._numbers() or self._uuids()

    def mint(self, label: str) -> str:
        return next(filter(self._is_free, self._patterned or self._from_label(label)))

    def iri_for(self, concept_id: str) -> str:
        """Where ids are short forms such as HP:0000118, the IRI that goes with a new one."""
        prefix, colon, local = self._example.rpartition(":")
        if not colon or not concept_id.startswith(prefix + colon):
            return ""
        iri = self._work.record(self._work.snapshot.index[self._example]).iri
        return (
            iri.removesuffix(local) + concept_id.removeprefix(prefix + colon) if iri.endswith(local) else ""
        )

    def _is_free(self, concept_id: str) -> bool:
        return (
            self._work.key_of(concept_id) is None
            and not any(concept_id in record.alt_ids for record in self._work.namesakes(concept_id).values())
            and not self._is_mentioned(concept_id.removeprefix(self._namespace))
        )

    def _is_mentioned(self, tail: str) -> bool:
        """Whether a source names it without declaring it. An export would hand us those statements."""
        name = re.escape(tail)
        return re.search(rf"{name}(?<=[:#/;_]{name})(?![\w-])", self._source_text) is not None

    @cached_property
    def _source_text(self) -> str:
        ontology = self._work.ontology
        sources = list(ontology.sources.all()) if self._namespace else []
        return _source_texts.get(
            (ontology.uid, *(source.pk for source in sources)),
            lambda: "\n".join(unpack(*file)[1].decode(errors="replace") for file in source_contents(sources)),
        )

    def _numbers(self) -> Iterator[str] | None:
        matches = [match for tail in self._tails if (match := _NUMBERED.fullmatch(tail))]
        for stem, times in Counter(match[1] for match in matches).most_common(1):
            if 2 * times > len(self._tails):
                width = min(len(match[2]) for match in matches if match[1] == stem)
                prefix = self._namespace + stem
                return (f"{prefix}{number:0{width}}" for number in count(self._highest_number(prefix) + 1))
        return None

    def _highest_number(self, prefix: str) -> int:
        """Ids are only ever appended, so each is looked at once."""
        ids, memo_key = self._work.snapshot.ids, (self._work.ontology.uid, prefix)
        seen, highest = _highest.peek(memo_key) or (0, 0)
        tails = (one[len(prefix) :] for one in ids[seen:] if one.startswith(prefix))
        highest = max([highest, *(int(tail) for tail in tails if tail.isdecimal())])
        return _highest.put(memo_key, (len(ids), highest))[1]

    def _uuids(self) -> Iterator[str] | None:
        if 2 * _matching(_UUID.pattern, self._tails) > len(self._tails):
            return (f"{self._namespace}{uuid.uuid4()}" for _ in count())
        return None

    @cached_property
    def _spelling(self) -> Spelling:
        return max(_SPELLINGS, key=lambda spelling: _matching(spelling.pattern, self._tails))

    def _from_label(self, label: str) -> Iterator[str]:
        plain = "".join(c for c in unicodedata.normalize("NFKD", label) if not unicodedata.combining(c))
        words = re.findall(r"[^\W_]{1,30}", unicodedata.normalize("NFC", plain))[:_WORDS_KEPT] or ["concept"]
        yield self._namespace + self._spelling.spell(words)
        for number in count(2):
            yield self._namespace + self._spelling.spell([*words, str(number)])


def _matching(pattern: str, texts: Sequence[str]) -> int:
    return sum(re.fullmatch(pattern, text) is not None for text in texts)
