"""The passage of a text that shows why it was found."""

import re

import Stemmer

from recommender.library.query import FILLERS, Term

EXCERPT_CHARACTERS = 260
LEAD_CHARACTERS = 70

Parts = list[tuple[str, bool]]  # pieces of text, each with whether it matched


class Highlighter:
    def __init__(self, terms: list[Term]) -> None:
        self._stemmer = Stemmer.Stemmer("porter")
        wanted = [term for term in terms if not term.is_excluded]
        words = [word for term in wanted for word in term.words if word not in FILLERS]
        self._stems = set(self._stemmer.stemWords(words))
        self._prefixes = tuple(term.words[-1] for term in wanted if term.is_prefix)
        starts = "|".join(re.escape(stem[: max(3, len(stem) - 1)]) for stem in self._stems if stem)
        self._candidates = re.compile(rf"\b(?:{starts})\w*" if starts else "(?!)", re.IGNORECASE)

    def _is_match(self, found: re.Match[str]) -> bool:
        word = found[0].lower()
        return word.startswith(self._prefixes) or self._stemmer.stemWord(word) in self._stems

    def parts(self, text: str) -> Parts:
        parts, end = [], 0
        for found in filter(self._is_match, self._candidates.finditer(text)):
            parts += [(text[end : found.start()], False), (found[0], True)]
            end = found.end()
        return [part for part in [*parts, (text[end:], False)] if part[0]]

    def excerpt(self, text: str) -> Parts:
        first = next(filter(self._is_match, self._candidates.finditer(text)), None) if self._stems else None
        start = 0
        if first and first.end() > EXCERPT_CHARACTERS - LEAD_CHARACTERS:
            lead = max(0, first.start() - LEAD_CHARACTERS)
            start = text.find(" ", lead, first.start()) + 1 or lead
        passage = " ".join(text[start : start + EXCERPT_CHARACTERS].split())
        if start + EXCERPT_CHARACTERS < len(text):
            passage = passage.rsplit(" ", 1)[0] + " …"
        return self.parts("… " * bool(start) + passage)
