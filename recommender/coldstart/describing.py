"""One person's community and initial profiles, as the page and the API show them."""

from typing import Any

import numpy as np

from ontology_admin.formats.names import fold_name
from ontology_admin.models import Ontology
from propagation.engine import rank
from recommender.coldstart.initial import Newcomers
from recommender.coldstart.knowledge import knowledge_of
from recommender.community.practice import ties
from recommender.community.profiles import VARIANTS, with_ancestors

PUBLICATIONS_LISTED = 50


def find_people(ontology: Ontology, text: str, limit: int = 20) -> list[dict[str, Any]]:
    """An exact match first, then those with the most publications."""
    network, wanted = knowledge_of(ontology).network, fold_name(text)
    counts = np.bincount(network.authorships["start"], minlength=len(network.people))
    found: list[dict[str, Any]] = []
    exact = [network.index[text]] if text in network.index else []
    for number in dict.fromkeys(exact + np.argsort(-counts, kind="stable").tolist()):
        ident = network.people[number]
        name = network.names.get(ident, "")
        if wanted in fold_name(f"{ident} {name}"):
            found.append({"person": ident, "name": name, "publications": int(counts[number])})
        if len(found) == limit:
            break
    return found


def describe_community(one: Newcomers) -> dict[str, Any]:
    network, person = one.network, int(one.people[0])
    members = sorted(
        zip(one.community.indices.tolist(), one.community.data.tolist(), strict=True),
        key=lambda m: (-m[1], m[0]),
    )
    found = ties(network, [person, *(member for member, _ in members)])

    def describe(member: int, confidence: float) -> dict[str, Any]:
        ident, profile = network.people[member], one.peer_profiles[[member]]
        best = profile.indices[np.lexsort((profile.indices, -profile.data))[:3]]
        return {
            "person": ident,
            "name": network.names.get(ident, ident),
            "confidence": confidence,
            "ties": dict(found.get((min(person, member), max(person, member)), {})),
            "topics": [one.setup.snapshot.labels[key] for key in best],
        }

    ident = network.people[person]
    return {
        "person": ident,
        "name": network.names.get(ident, ident),
        "members": [describe(*member) for member in members],
        "links": [
            {"between": [network.people[end] for end in pair], "ties": dict(kinds)}
            for pair, kinds in found.items()
        ],
    }


def describe_profile(one: Newcomers, variant: str, limit: int | None = None) -> list[dict[str, Any]]:
    """`own` and `community` add up to `interest`. A concept is `inferred` if it has all of it from below."""
    setup, added = one.setup, one.from_community(variant)
    own, community = (
        with_ancestors(row, setup.scope, setup.parameters.inference) for row in (one.own, added)
    )
    interest, direct = own + community, set((one.own + added).indices.tolist())
    return [
        {
            **setup.snapshot.describe(key),
            "interest": float(interest[key]),
            "own": float(own[key]),
            "community": float(community[key]),
            "inferred": key not in direct,
        }
        for key in rank(interest, setup.scope.hierarchy, interest > 0, limit).tolist()
    ]


def describe_publications(one: Newcomers) -> list[dict[str, Any]]:
    """The newest first."""
    network, row = one.network, one.authored[one.people]
    return [
        {
            "title": (each := network.publications[row.indices[at]]).title or each.id,
            "year": each.year,
            "weight": float(row.data[at]),
            "topics": [one.setup.snapshot.labels[key] for key in network.topics[[row.indices[at]]].indices],
        }
        for at in np.argsort(-row.data, kind="stable")[:PUBLICATIONS_LISTED]
    ]


def describe_profiles(one: Newcomers, limit: int | None) -> dict[str, Any]:
    return {
        "person": one.network.people[one.people[0]],
        "year": one.year,
        "profiles": {variant: describe_profile(one, variant, limit) for variant in VARIANTS},
        "publications": describe_publications(one),
    }
