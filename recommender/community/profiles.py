"""Middleton et al.'s initial profiles, as sparse rows of people × concepts, before inference to ancestors."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from propagation.engine import EventLog, Parameters, Scope, gather, make_model
from propagation.engine.arrays import Floats
from propagation.engine.evidence import FRESHNESS

VARIANTS = {
    "new-system": "Own publications",
    "majority": "Own + community majority",
    "union": "Own + whole community",
}


@dataclass(frozen=True)
class Method:
    variant: str = "majority"
    hops: int = 4
    similar: int = 10
    gamma: float = 1.0


def borrowed(community: csr_array, profiles: csr_array, method: Method) -> csr_array:
    """What the new-person profile adds: gamma / N × the sum of confidence × profile over N similar people.

    Each profile is first scaled to peak at 1, as feedback and publications have no common unit. Similar
    people with an empty profile are not counted. `majority` keeps the topics that over half of them have.
    """
    if method.variant == "new-system" or not method.gamma or not profiles.nnz:
        return csr_array((community.shape[0], profiles.shape[1]))
    peaks = profiles.max(axis=1).toarray().ravel()
    members = community.astype(bool).astype(float)
    share = diags_array(1 / np.maximum(members @ (peaks > 0), 1))
    added = method.gamma * (share @ community @ diags_array(1 / np.where(peaks > 0, peaks, 1)) @ profiles)
    if method.variant == "majority":
        added = added.multiply(share @ (members @ profiles.astype(bool).astype(float)) > 0.5 + 1e-9)
    return csr_array(added)


def with_ancestors(row: csr_array, scope: Scope, inference: float) -> Floats:
    """One person's interest in every concept, ancestors getting theirs as in the decay model."""
    parameters = Parameters(model="decay", inference=inference)
    values = zip(row.indices, row.data / FRESHNESS, strict=True)
    log = EventLog.from_rows(({"concept": key, "value": value} for key, value in values), people=1)
    return make_model(scope, parameters).profile(gather(log, scope, parameters), 0).interest
