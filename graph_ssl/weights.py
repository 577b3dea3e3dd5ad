"""How strongly joined points pull on each other."""

import numpy as np

from graph_ssl.arrays import Graph, Matrix, as_features, as_graph, edge_rows
from graph_ssl.distances import pair_distances


def gaussian_weights(X: Matrix, graph: Matrix, width: float | None = None) -> Graph:
    """Weigh each edge by exp(-distance^2 / (2 width^2))."""
    W = as_graph(graph, "graph")
    lengths = pair_distances(as_features(X), edge_rows(W), W.indices)
    if width is None:
        width = lengths.mean() / 3 if lengths.any() else 1.0
    W.data = np.exp(-0.5 * (lengths / width) ** 2)
    return W
