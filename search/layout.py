"""A picture of a round: its graph, laid out in the plane."""

from dataclasses import dataclass

import numpy as np

from graph_ssl.arrays import Array


@dataclass(frozen=True)
class Map:
    items: Array
    xy: Array  # (n, 2), within the unit square
    scores: Array
    edges: Array  # (m, 2) positions in `items`, each edge once


def layout(points: Array) -> Array:
    """Places in the unit square that keep similar points together."""
    if len(points) < 4 or points.shape[1] < 2 or np.allclose(points, points[0]):
        angles = np.linspace(0, 2 * np.pi, len(points), endpoint=False)
        return (1 + np.column_stack([np.cos(angles), np.sin(angles)])) / 2
    from sklearn.manifold import TSNE  # slow to import, and only a map needs it

    xy = TSNE(perplexity=min(20, len(points) / 3), max_iter=400, random_state=0).fit_transform(points)
    xy -= (xy.min(axis=0) + xy.max(axis=0)) / 2
    return 0.5 + xy / (2 * np.abs(xy).max())
