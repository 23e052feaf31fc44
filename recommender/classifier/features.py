"""The vectors that the default method compares. They use every document, and nobody's tags."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from recommender.classifier.task import TEXT_LENGTH, Floats, Ints, Task
from recommender.classifier.terms import Vocabulary, counted

TITLE_WEIGHT, PARENT_WEIGHT, PAIR_WEIGHT, FRAGMENT_WEIGHT = 2, 0.3, 0.5, 0.5
FRAGMENT = 3  # letters; fragments of titles' words match abbreviations, compounds and misspellings
DIMENSIONS = 150
POOL = 20_000  # the most documents from which latent topics are learned
NEIGHBOURS = 10
NEAREST_EXAMPLES = 20
MATCHES = 5000  # pairs of equal terms looked at for each document; the commonest terms go first
BLOCK_CELLS = 8_000_000
FEWEST_ROWS = 48  # with fewer, a product spends its time reading the other table


@dataclass(frozen=True)
class Features:
    """Every row has length 1, or 0 if the text shares nothing with any other."""

    terms: csr_array  # documents × words, word pairs and fragments
    label_terms: csr_array  # classes × the same
    topics: Floats  # documents × latent topics, each drawn towards its neighbours and its authors
    label_topics: Floats
    likeness: csr_array  # documents × documents: the cosine with the nearest few examples


def features_of(task: Task) -> Features:
    size, classes = len(task.documents), len(task.labels)
    words, pairs, fragments = _weighted_terms(task)
    terms = unit(hstack([words, PAIR_WEIGHT * pairs, FRAGMENT_WEIGHT * fragments], format="csr"))
    own, above = terms[size : size + classes], terms[size + classes :]
    label_terms = unit(own + PARENT_WEIGHT * (task.parents @ above))

    pool = np.sort(np.random.default_rng(0).permutation(size)[:POOL])
    topics = _latent(words[: size + classes], pool)
    likeness = _likeness(terms[:size], task.examples)
    smoothed = unit(_smoothed(topics[:size], pool) + _authors_other_work(task, topics[:size]))
    return Features(terms[:size], label_terms, smoothed, topics[size:], likeness)


def unit(rows: Any, norm: str = "l2") -> Any:
    return normalize(rows, norm) if min(rows.shape) else rows


def blocks(rows: Ints, width: int) -> list[Ints]:
    """Parts small enough for a dense table of this many columns."""
    step = max(FEWEST_ROWS, BLOCK_CELLS // max(width, 1))
    return [rows[start : start + step] for start in range(0, len(rows), step)]


def _weighted_terms(task: Task) -> tuple[csr_array, csr_array, csr_array]:
    """Rows are the documents, then the classes' labels, then their parents' labels."""
    vocabulary = Vocabulary()
    titles = [document.title[:TEXT_LENGTH] for document in task.documents] + task.labels + task.parent_labels
    in_titles = vocabulary.read(titles)
    in_texts = vocabulary.read(document.text[:TEXT_LENGTH] for document in task.documents)
    shape = len(titles), len(vocabulary.stems)
    title_words = counted(*in_titles, shape)
    words = TITLE_WEIGHT * title_words + counted(*in_texts, shape)
    pairs = _pairs([in_titles, in_texts], shape)
    return _tf_idf(words), _tf_idf(pairs), _tf_idf(title_words @ _fragments(vocabulary, title_words))


def _pairs(readings: list[tuple[Any, Any]], shape: tuple[int, int]) -> csr_array:
    rows, codes = [], []
    for row, stem in readings:
        adjacent = row[1:] == row[:-1]
        rows.append(row[1:][adjacent])
        codes.append((stem[:-1].astype(np.int64) * shape[1] + stem[1:])[adjacent])
    known, columns = np.unique(np.concatenate(codes), return_inverse=True)
    return counted(np.concatenate(rows), columns.astype(np.int32), (shape[0], len(known)))


def _fragments(vocabulary: Vocabulary, title_words: csr_array) -> csr_array:
    """Stems × their runs of letters."""
    stems = list(vocabulary.stems)
    known: dict[str, int] = {}
    found = [
        (stem, known.setdefault(padded[start : start + FRAGMENT], len(known)))
        for stem in np.unique(title_words.indices).tolist()
        for padded in [f" {stems[stem]} "]
        for start in range(len(padded) - FRAGMENT + 1)
    ]
    return _counted_pairs(found, (len(stems), len(known)))


def _counted_pairs(pairs: list[tuple[int, int]], shape: tuple[int, int]) -> csr_array:
    rows, columns = np.array(pairs, np.int32).reshape(-1, 2).T
    return counted(rows, columns, shape)


def _tf_idf(counts: csr_array) -> csr_array:
    """A term that only one text has relates it to nothing, and is dropped."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    shared = frequency > 1
    weighted = counts[:, shared]
    rarity = np.log((1 + counts.shape[0]) / frequency[shared]).astype(np.float32)
    weighted.data = (1 + np.log(weighted.data)) * rarity[weighted.indices]
    return unit(weighted)


def _latent(words: csr_array, pool: Ints) -> Floats:
    dimensions = min(DIMENSIONS, len(pool), words.shape[1])
    if not dimensions:
        return np.zeros((words.shape[0], 1), np.float32)
    _, _, basis = randomized_svd(words[pool], dimensions, n_iter=3, random_state=0)
    topics = words @ basis.T
    present = topics.any(axis=1)
    topics[present] -= topics[pool].mean(axis=0)
    return unit(topics)


def _smoothed(topics: Floats, pool: Ints) -> Floats:
    """Neighbours mostly share a class, so their mean cancels what is accidental in one text."""
    count = min(NEIGHBOURS, len(pool) // 100)
    if not count:
        return topics
    known, smoothed = topics[pool], topics.copy()
    for rows in blocks(np.arange(len(topics)), len(pool)):
        similarity = topics[rows] @ known.T
        nearest = np.argpartition(similarity, -count, axis=1)[:, -count:]
        weights = np.take_along_axis(similarity, nearest, 1).clip(0)
        smoothed[rows] += 2 * np.einsum("rn,rnd->rd", weights, known[nearest]) / count
    return unit(smoothed)


def _authors_other_work(task: Task, topics: Floats) -> Floats:
    """The mean topics of the other documents by each one's authors. A generalist's are near zero."""
    known: dict[str, int] = {}
    pairs = [
        (row, known.setdefault(author, len(known)))
        for row, document in enumerate(task.documents)
        for author in document.author_names
    ]
    wrote = _counted_pairs(pairs, (len(topics), len(known)))
    own = wrote.sum(axis=1)[:, None]
    others = (wrote @ wrote.sum(axis=0))[:, None] - own
    return (wrote @ (wrote.T @ topics) - own * topics) / (others + 1)


def _likeness(terms: csr_array, examples: Ints) -> csr_array:
    size, width = terms.shape
    cost = np.bincount(terms.indices, minlength=width) * np.bincount(terms[examples].indices, minlength=width)
    order = np.argsort(cost, kind="stable")
    rare = terms[:, np.sort(order[np.cumsum(cost[order]) <= MATCHES * size])]
    known = rare[examples].T.tocsr()
    columns, values = [], []
    for rows in blocks(np.arange(size), min(len(examples), MATCHES)):
        cosines = rare[rows] @ known
        for start, end in pairwise(cosines.indptr.tolist()):
            row = cosines.data[start:end]
            nearest = (
                row.argpartition(-min(NEAREST_EXAMPLES, len(row)))[-NEAREST_EXAMPLES:] if len(row) else []
            )
            columns.append(examples[cosines.indices[start:end][nearest]])
            values.append(row[nearest])
    starts = np.cumsum([0, *map(len, columns)])
    return csr_array((np.concatenate(values), np.concatenate(columns), starts), shape=(size, size))
