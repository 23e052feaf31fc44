"""The hierarchy as a tree that is read a page of children at a time."""

from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import orjson

from core.errors import InputError
from core.memo import Memo
from ontology_admin.editor.labels import labeller
from ontology_admin.models import Ontology
from ontology_admin.search import fold
from ontology_admin.snapshot import Flags, Keys, Structure, snapshot_of
from ontology_admin.store import concepts_with_keys, json_text

PAGE_SIZE = 200
PATHS_SHOWN = 200
_PATH_STEPS = 50_000  # the number of paths can grow exponentially with depth


class Layout(NamedTuple):
    shown: Flags
    child_counts: Keys
    is_top: Flags
    tops: Keys


_layouts: Memo[Layout] = Memo(size=8)
_long_branches: Memo[list[int]] = Memo(size=16)


def _layout(structure: Structure, deprecated: bool) -> Layout:
    child, parent = structure.links.T
    size = len(structure.removed)
    shown = ~structure.removed
    if not deprecated:
        shown &= ~structure.deprecated | (np.bincount(parent, minlength=size) > 0)
    # A cycle with nothing above it has no root, so its first concept stands in for one.
    group = structure.cycle_groups
    first_of_group = np.empty(size, np.int32)
    first_of_group[group[::-1]] = np.arange(size)[::-1]
    has_parent = np.zeros(size, bool)
    has_parent[group[child][group[child] != group[parent]]] = True
    is_top = shown & ~has_parent[group] & (first_of_group[group] == np.arange(size))
    child_counts = np.bincount(parent[shown[child]], minlength=size).astype(np.int32)
    return Layout(shown, child_counts, is_top, np.flatnonzero(is_top).astype(np.int32))


class Tree:
    """One revision in one language. Deprecated concepts without children are left out unless asked for."""

    def __init__(self, ontology: Ontology, language: str = "", deprecated: bool = False) -> None:
        self.snapshot = snapshot_of(ontology)
        self.structure = self.snapshot.structure
        self.label = labeller(ontology, self.snapshot, language)
        self.layout = _layouts.get((self.structure, deprecated), lambda: _layout(self.structure, deprecated))
        self._is_translated = language not in ("", ontology.language)
        self._identity = (ontology.uid, self.snapshot.revision, language, deprecated)

    def find(self, name: str) -> int:
        """The key of the concept with this name, or of the one that it was merged into."""
        key = self.structure.survivor(self.snapshot.names.resolve(name))
        if self.structure.removed[key]:
            raise InputError(f"“{self.label(key)}” was removed. The history can bring it back.")
        return key

    def children(self, parent: int | None) -> list[int]:
        """Classes, then instances, then deprecated concepts, each by label. None stands for the top."""
        keys = self.layout.tops if parent is None else self.structure.children(parent)
        keys = keys[self.layout.shown[keys]]
        if len(keys) <= PAGE_SIZE:
            return self._sorted(keys)
        return _long_branches.get((*self._identity, parent), lambda: self._sorted(keys))

    def _sorted(self, keys: Keys) -> list[int]:
        texts = self.snapshot.search_texts  # each begins with the folded label
        order = (lambda key: fold(self.label(key))) if self._is_translated else texts.__getitem__
        keys = np.array(sorted(keys.tolist(), key=order), np.int32)
        rank = self.snapshot.is_instance[keys] + 2 * self.structure.deprecated[keys].astype(np.int8)
        return keys[np.argsort(rank, kind="stable")].tolist()

    def node(self, key: int) -> dict[str, Any]:
        return {
            "concept": self.snapshot.ids[key],
            "label": self.label(key),
            "kind": "instance" if self.snapshot.is_instance[key] else "class",
            "deprecated": bool(self.structure.deprecated[key]),
            "children": int(self.layout.child_counts[key]),
        }

    def branches(self, wanted: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
        """For each `parent`, the `pages` of its children, and also those that hold the ids in `including`."""
        branches = [self._branch(**one) for one in wanted]
        self._add_links(branches)
        return branches

    def _branch(self, parent: str, pages: Iterable[int], including: Iterable[str] = ()) -> dict[str, Any]:
        index = self.snapshot.index
        children = self.children(index.get(parent)) if not parent or parent in index else []
        numbers = set(pages)
        if held := {index.get(concept) for concept in including}:
            numbers |= {at // PAGE_SIZE for at, key in enumerate(children) if key in held}
        nodes = [
            {**self.node(key), "position": at}
            for number in sorted(numbers)
            for at, key in enumerate(
                children[number * PAGE_SIZE : (number + 1) * PAGE_SIZE], number * PAGE_SIZE
            )
        ]
        return {"parent": parent, "total": len(children), "concepts": nodes}

    def _add_links(self, branches: list[dict[str, Any]]) -> None:
        """Tells each node how many parents it has, and the origin of the link by which it is listed."""
        index = self.snapshot.index
        keys = {index[node["concept"]] for branch in branches for node in branch["concepts"]}
        parents = {
            concept: orjson.loads(text)
            for rows in concepts_with_keys(self.snapshot.ontology_id, keys)
            for concept, text in rows.values_list("ident", json_text("parents"))
        }
        for branch in branches:
            for node in branch["concepts"]:
                links = parents[node["concept"]]
                node |= {"parents": len(links), "origin": links.get(branch["parent"], "asserted")}

    def shortest_path(self, key: int) -> list[int]:
        """From the top down to this concept."""
        below = {key: key}
        waiting = deque([key])
        while waiting and not self.layout.is_top[waiting[0]]:
            child = waiting.popleft()
            for parent in self.structure.parents(child).tolist():
                if parent not in below:
                    below[parent] = child
                    waiting.append(parent)
        path = [waiting[0] if waiting else key]
        while path[-1] != key:
            path.append(below[path[-1]])
        return path

    def all_paths(self, key: int) -> tuple[list[list[int]], bool]:
        """The paths from the top down to this concept, shortest first, and whether those are all."""
        paths = {tuple(self.shortest_path(key))}
        walk = {key: iter(self.structure.parents(key).tolist())}
        steps = 0
        while walk and steps < _PATH_STEPS and len(paths) < PATHS_SHOWN:
            steps += 1
            parent = next(walk[next(reversed(walk))], None)
            if parent is None:
                walk.popitem()
            elif parent not in walk:
                walk[parent] = iter(self.structure.parents(parent).tolist())
                if self.layout.is_top[parent]:
                    paths.add(tuple(reversed(walk)))
                    steps += len(walk)
        return [list(path) for path in sorted(paths, key=lambda path: (len(path), path))], not walk
