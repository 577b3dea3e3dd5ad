"""Which points are joined."""

import numpy as np
from scipy import sparse

from graph_ssl.arrays import Array, Graph, Matrix, as_features, check_count
from graph_ssl.neighbors import nearest_neighbors


def knn_graph(X: Matrix, k: int) -> Graph:
    """Join each point to its k nearest."""
    indices = nearest_neighbors(X, k).indices
    n, k = indices.shape
    return adjacency(np.repeat(np.arange(n), k), indices.ravel(), n)


def b_matching(X: Matrix, b: int, exact: bool = False) -> Graph:
    """Join each point to b others, shortest edges first."""
    X = as_features(X)
    check_count(b, "b")
    if exact:
        raise NotImplementedError("exact b-matching")
    n = X.shape[0]
    indices, distances = nearest_neighbors(X, 4 * b)
    rows, cols = np.unravel_index(np.argsort(distances, axis=None), distances.shape)
    room, edges = [b] * n, set()
    for i, j in zip(rows.tolist(), indices[rows, cols].tolist(), strict=True):
        if room[i] and room[j] and (j, i) not in edges:
            edges.add((i, j))
            room[i] -= 1
            room[j] -= 1
    rows, cols = np.array(list(edges), dtype=np.intp).reshape(-1, 2).T
    return adjacency(rows, cols, n)


def adjacency(rows: Array, cols: Array, n: int) -> Graph:
    """The symmetric binary matrix of these edges, which may repeat and point either way."""
    ends = np.concatenate([rows, cols], dtype=np.int32), np.concatenate([cols, rows], dtype=np.int32)
    graph = sparse.csr_array((np.ones(2 * len(rows)), ends), shape=(n, n))
    graph.data[:] = 1
    return graph
