"""The topics that a person chooses from: their context's, as a hierarchy or as one flat list."""

from typing import Any

import numpy as np

from core.errors import InputError
from core.memo import Memo
from ontology_admin.search import search
from recommender.recommending import Treatment

PAGE = 100

_alphabetical: Memo[list[int]] = Memo(size=16)


def topic_key(treatment: Treatment, ident: str) -> int:
    """The concept with this id or, if it was merged or replaced, its successor."""
    setup = treatment.setup
    key = setup.snapshot.index.get(ident)
    target = -1 if key is None else int(setup.scope.hierarchy.target[key])
    if target < 0 or not setup.scope.relevant[target]:
        raise InputError(f"“{ident}” is not one of the topics here. Please choose another.")
    return target


def list_topics(treatment: Treatment, query: str = "", within: str = "", offset: int = 0) -> dict[str, Any]:
    """A page of the matches for `query`, or of the topics directly `within` one, or of the broadest."""
    snapshot, scope, flat = treatment.setup.snapshot, treatment.setup.scope, treatment.flat
    if query:
        keys = search(snapshot.search_texts, query, scope.relevant, PAGE)
    else:
        keys = _browsed(treatment, topic_key(treatment, within) if within and not flat else None)
    describe = snapshot.describe_with_parent if query and not flat else snapshot.describe
    topics = [
        {**describe(key), "narrower": 0 if flat else int(scope.child_count[key])}
        for key in keys[offset : offset + PAGE]
    ]
    return {"topics": topics, "more": len(keys) > offset + PAGE}


def _browsed(treatment: Treatment, within: int | None) -> list[int]:
    snapshot, scope = treatment.setup.snapshot, treatment.setup.scope

    def in_order() -> list[int]:
        if within is not None:
            keys = scope.children(within)
        elif treatment.flat:
            keys = np.flatnonzero(scope.relevant & (~scope.is_surface | scope.is_leaf))
        else:  # a single top is no choice
            is_single = len(scope.tops) == 1 and not scope.is_leaf[scope.tops[0]]
            keys = scope.children(scope.tops[0]) if is_single else scope.tops
        return sorted(keys.tolist(), key=lambda key: snapshot.labels[key].casefold())

    return _alphabetical.get((scope, snapshot.revision, treatment.flat, within), in_order)
