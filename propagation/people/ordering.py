"""An order of rows in which similar ones are adjacent, in time and memory linear in their number."""

import numpy as np
lazy from scipy.cluster import hierarchy, vq
lazy from scipy.spatial.distance import pdist

from propagation.engine.arrays import Floats, Ints
from propagation.profiles.picking import spread_out

CLUSTERED_ROWS = 1500  # only these are compared pair by pair
CLUSTERS = 48


def similar_adjacent(rows: Floats) -> Ints:
    """Ward clusters, chained so that neighbours are near. Within each, rows run towards the next."""
    if len(rows) < 3 or not rows.size:
        return np.arange(len(rows))
    drawn = spread_out(len(rows), CLUSTERED_ROWS)
    sample = rows[drawn]
    labels = hierarchy.fcluster(hierarchy.ward(_pair_distances(sample)), CLUSTERS, "maxclust")
    centres = np.array([sample[labels == label].mean(axis=0) for label in np.unique(labels)])
    if len(centres) > 2:
        tree = hierarchy.linkage(_pair_distances(centres), "ward", optimal_ordering=True)
        centres = centres[hierarchy.leaves_list(tree)]
    cluster = vq.vq(rows, centres, check_finite=False)[0]
    padded = np.concatenate([centres[:1], centres, centres[-1:]])
    onward = padded[2:] - padded[:-2]
    return np.lexsort((np.einsum("ij,ij->i", rows, onward[cluster]), cluster))


def _pair_distances(rows: Floats) -> Floats:
    return np.asarray(pdist(rows))
