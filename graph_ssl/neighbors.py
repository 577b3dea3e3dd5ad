"""Euclidean distances and nearest neighbours."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graph_ssl.arrays import Array, Matrix, as_features, check_count, row_blocks


class Neighbors(NamedTuple):
    indices: Array
    distances: Array


def nearest_neighbors(X: Matrix, k: int) -> Neighbors:
    X = as_features(X)
    check_count(k, "k")
    n = X.shape[0]
    k = min(k, n - 1)
    if not sparse.issparse(X):
        X = X - X.mean(axis=0)
    norms = squared_norms(X)
    indices, distances = np.empty((n, k), np.intp), np.empty((n, k), X.dtype)
    for block in row_blocks(n, n):
        squares = X[block] @ X.T
        squares = squares.toarray() if sparse.issparse(squares) else squares
        squares *= -2
        squares += norms
        np.fill_diagonal(squares[:, block], np.inf)
        indices[block] = np.argpartition(squares, k, axis=1)[:, :k]
        distances[block] = np.take_along_axis(squares, indices[block], axis=1) + norms[block, None]
    return Neighbors(indices, np.sqrt(np.maximum(distances, 0)))


def squared_norms(X: Matrix) -> Array:
    return X.multiply(X).sum(axis=1) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)


def pair_distances(X: Matrix, rows: Array, cols: Array) -> Array:
    """The distance from X[rows[e]] to X[cols[e]] for each e."""
    squares = np.empty(len(rows))
    for block in row_blocks(len(rows), 1, 1 << 14 if sparse.issparse(X) else 256):
        squares[block] = squared_norms(X[rows[block]] - X[cols[block]])
    return np.sqrt(squares)
