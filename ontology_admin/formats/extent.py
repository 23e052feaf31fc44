"""How deep a hierarchy is, and the limits on its depth and links, for files and edits alike."""

from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import connected_components

from core import limits
from core.errors import InputError

from .records import OntologyDocument


def check_links(count: int) -> None:
    if count > limits.LINKS:
        raise InputError(f"The ontology has more than the limit of {limits.LINKS:,} links.")


def check_extent(document: OntologyDocument) -> None:
    concepts = document.concepts
    check_links(sum(len(record.parents) for record in concepts.values()))
    inner = {*record.parents for record in concepts.values()}
    if len(inner) <= limits.DEPTH or _is_shallow(document, inner):
        return
    keys = {concept: key for key, concept in enumerate(concepts)}
    links = np.array([(keys[child], keys[up]) for child, record in concepts.items() for up in record.parents])
    matrix = csr_array((np.ones(len(links)), tuple(links.T)), shape=(len(keys), len(keys)))
    if depth_of(links, connected_components(matrix, connection="strong")[1], limits.DEPTH + 1) > limits.DEPTH:
        raise InputError(
            f"The hierarchy is deeper than the limit of {limits.DEPTH:,} levels. "
            "Check that it names each concept's parent, not the concept before it."
        )


def _is_shallow(document: OntologyDocument, parents: set[str]) -> bool:
    """Whether a few steps upward from all parents at once pass every root."""
    effort = 4 * len(parents)
    for _ in range(limits.DEPTH):
        if not parents or (effort := effort - len(parents)) < 0:
            break
        parents = {*document.concepts[parent].parents for parent in parents}
    return not parents


def depth_of(links: NDArray[Any], groups: NDArray[Any], most: int | None = None) -> int:
    """The links on the longest path, counted up to `most`. Each group, a cycle's concepts, is one."""
    children, parents = groups[links[groups[links[:, 0]] != groups[links[:, 1]]]].T
    waiting = np.bincount(parents, minlength=len(groups))  # for each, its children not yet taken
    counts = np.bincount(children, minlength=len(groups))
    ends, parents = counts.cumsum(), parents[np.argsort(children)]
    level, depth = np.flatnonzero(waiting == 0), 0
    while depth != most and (sizes := counts[level]).any():
        reached = parents[np.repeat(ends[level] - sizes.cumsum(), sizes) + np.arange(sizes.sum())]
        np.subtract.at(waiting, reached, 1)
        level, depth = np.unique(reached[waiting[reached] == 0]), depth + 1
    return depth
