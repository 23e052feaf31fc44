"""Texts as counts of stemmed words."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
import Stemmer
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, strip_accents_unicode

# Scripts that are written without spaces give a word for each character.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]{2,40}")
STOP = -1


class Vocabulary(dict[str, int]):
    """Maps each word to the number of its stem, or to STOP. It grows as texts are read."""

    def __init__(self, stemmer: str = "english") -> None:
        super().__init__(dict.fromkeys(ENGLISH_STOP_WORDS, STOP))
        self.stems: dict[str, int] = {}
        self._stem = Stemmer.Stemmer(stemmer, 0).stemWord

    def __missing__(self, word: str) -> int:
        self[word] = self.stems.setdefault(self._stem(strip_accents_unicode(word)), len(self.stems))
        return self[word]

    def read(self, texts: Iterable[str]) -> tuple[Any, Any]:
        """For every word but stop words, in order: the position of its text, and its stem."""
        stems = [list(map(self.__getitem__, WORD.findall(text.casefold()))) for text in texts]
        rows = np.repeat(np.arange(len(stems), dtype=np.int32), list(map(len, stems)))
        columns = np.fromiter(chain.from_iterable(stems), np.int32, len(rows))
        return rows[columns != STOP], columns[columns != STOP]


def counted(rows: Any, columns: Any, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
