"""Groups of like items, for a person to name."""

import faiss
import numpy as np

from graph_ssl.arrays import Array
from labeling.learning.space import Space


def clusters(space: Space, rows: Array, count: int) -> list[Array]:
    if not (count := min(count, len(rows))):
        return []
    points = space.points[rows]
    kmeans = faiss.Kmeans(points.shape[1], count, min_points_per_centroid=1)
    kmeans.train(points)
    distances, homes = kmeans.assign(points)
    order = np.argsort(distances, kind="stable")
    return sorted((rows[order[homes[order] == home]] for home in np.unique(homes)), key=len, reverse=True)
