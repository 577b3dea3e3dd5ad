"""Groups of like items, for a person to name."""

import faiss
import numpy as np

from graph_ssl.arrays import Array, divide
from labeling.learning.sampling import thinned
from labeling.learning.space import Space

SPARE = 3  # cells for each group that is asked for; small cells are purer, and the loosest are dropped
SAMPLES_PER_CELL = 60
LOYALTY = 0.6  # an item stays in its group if that holds this much of its neighbours' weight


def clusters(space: Space, rows: Array, count: int) -> list[Array]:
    """Up to `count` groups among `rows`: the largest first, each with its most typical item first.

    An item on the border between groups is in none.
    """
    if count < 1 or not len(rows):
        return []
    points = space.smooth if np.array_equal(rows, np.arange(len(space))) else space.smooth[rows]
    cells = max(1, min(round(SPARE * count), len(rows) // 4))
    kmeans = faiss.Kmeans(points.shape[1], cells, niter=15, spherical=True, min_points_per_centroid=1)
    kmeans.train(thinned(points, SAMPLES_PER_CELL * cells))
    likeness, homes = (found.ravel() for found in kmeans.index.search(points, 1))

    walk = space.walk[rows][:, rows].tocoo()
    at_home = np.bincount(walk.row, walk.data * (homes[walk.row] == homes[walk.col]), len(rows))
    loyalty = 1 - divide(walk.sum(axis=1) - at_home, walk.sum(axis=1))
    order = np.lexsort((-likeness, homes))
    groups = np.split(order, np.flatnonzero(np.diff(homes[order])) + 1)
    # A class that is cut in two has disloyal halves, so the more typical half of a group always stays.
    groups = [
        group[(loyalty[group] >= LOYALTY) | (np.arange(len(group)) < len(group) / 2)] for group in groups
    ]
    groups.sort(key=lambda group: -len(group) * loyalty[group].mean())
    return sorted((rows[group] for group in groups[:count]), key=len, reverse=True)
