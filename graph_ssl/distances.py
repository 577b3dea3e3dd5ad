"""Euclidean distances between points, given as features or as precomputed neighbour lists."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from graph_ssl.arrays import Array, Matrix, as_features, check_finite, edge_rows, row_blocks


class Neighbors(NamedTuple):
    """Neighbour lists, which the graph functions take in place of features.

    Row i of `indices` (n x k) names points near point i, and `distances` (n x k, not squared) says how
    near, in any symmetric measure. A point's own index and FAISS's padding of -1 are ignored.

    >>> Neighbors.from_matrix([[0, 1, 5], [1, 0, 4], [5, 4, 0]]).distances.shape
    (3, 3)
    """

    indices: Array
    distances: Array

    @classmethod
    def from_matrix(cls, distances: Matrix) -> "Neighbors":
        """Read a matrix of distances. If it is sparse, only its stored entries are neighbours."""
        if not sparse.issparse(distances):
            distances = np.asarray(distances)
            return cls(np.broadcast_to(np.arange(distances.shape[-1]), distances.shape), distances)
        distances = sparse.csr_array(distances)
        rows = edge_rows(distances)
        places = np.arange(len(rows)) - distances.indptr[rows]
        shape = distances.shape[0], places.max(initial=0) + 1
        lists = cls(np.full(shape, -1), np.zeros(shape))
        lists.indices[rows, places] = distances.indices
        lists.distances[rows, places] = distances.data
        return lists


Points: TypeAlias = Matrix | Neighbors


def as_points(X: Points) -> Points:
    """Check features or neighbour lists. In the lists, entries to ignore become infinitely far."""
    if not isinstance(X, Neighbors):
        return as_features(X)
    indices, distances = np.asarray(X.indices), np.asarray(X.distances, dtype=np.float64)
    if indices.ndim != 2 or indices.shape != distances.shape or indices.size == 0:
        raise ValueError(
            f"neighbour indices and distances must both be n x k; got {indices.shape} and {distances.shape}"
        )
    n = len(indices)
    if indices.dtype.kind not in "iu" or indices.min() < -1 or indices.max() >= n:
        raise ValueError(f"neighbour indices must be integers from 0 to {n - 1}, or -1 for none")
    listed = (indices >= 0) & (indices != np.arange(n)[:, None])
    check_finite(distances[listed], "the neighbours' distances")
    if (distances[listed] < 0).any():
        raise ValueError("the neighbours' distances must not be negative")
    return Neighbors(np.where(listed, indices.astype(np.int32), -1), np.where(listed, distances, np.inf))


def count(points: Points) -> int:
    return len(points.indices) if isinstance(points, Neighbors) else points.shape[0]


def subset(points: Points, chosen: Array) -> Points:
    """The chosen points, numbered afresh."""
    if not isinstance(points, Neighbors):
        return points[chosen]
    numbers = np.full(count(points) + 1, -1)  # the extra last place keeps -1 at -1
    numbers[chosen] = np.arange(len(chosen))
    indices = numbers[points.indices[chosen]]
    return Neighbors(indices, np.where(indices >= 0, points.distances[chosen], np.inf))


def pair_distances(points: Points, rows: Array, cols: Array) -> Array:
    """The distance from rows[e] to cols[e] for each e; infinite if neither lists the other.

    Features are subtracted, so the result is symmetric, and exactly zero for duplicates.
    """
    lengths = np.empty(len(rows))
    if isinstance(points, Neighbors):
        for block in row_blocks(len(rows), points.indices.shape[1]):
            i, j = rows[block], cols[block]
            lengths[block] = np.minimum(_look_up(points, i, j), _look_up(points, j, i))
        return lengths
    row_size = points.nnz // count(points) if sparse.issparse(points) else points.shape[1]
    # Dense blocks stay in the cache; sparse ones are large, since each call into SciPy is costly.
    for block in row_blocks(len(rows), row_size, 1 << 20 if sparse.issparse(points) else 1 << 15):
        lengths[block] = squared_norms(points[rows[block]] - points[cols[block]])
    return np.sqrt(lengths)


def _look_up(lists: Neighbors, rows: Array, cols: Array) -> Array:
    return lists.distances[rows].min(axis=1, where=lists.indices[rows] == cols[:, None], initial=np.inf)


def squared_norms(X: Matrix) -> Array:
    return X.multiply(X).sum(axis=1) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)


def squared_distance_blocks(queries: Matrix, pool: Matrix) -> Iterator[tuple[slice, Array, float]]:
    """Squared distances from the queries to the pool, some queries at a time.

    Yields the queries' slice, their distances and a bound on the rounding error of those.
    """
    queries, pool = _recentre(queries, pool)
    query_norms, pool_norms = squared_norms(queries), squared_norms(pool)
    largest, limits = float(max(query_norms.max(), pool_norms.max())), np.finfo(pool.dtype)
    if largest > float(limits.max) / 4:
        raise ValueError(f"X is too large in value: its squared distances overflow {pool.dtype}")
    columns = pool.T.tocsr() if sparse.issparse(pool) else pool.T
    # Small blocks stay in the cache, but a product with few rows is slow.
    block_size = min(max(1 << 19, 128 * count(pool)), 1 << 24)
    for block in row_blocks(count(queries), count(pool), block_size):
        squares = queries[block] @ columns
        squares = squares.toarray() if sparse.issparse(squares) else squares
        squares *= -2
        squares += pool_norms
        squares += query_norms[block, None]
        yield block, np.abs(squares, out=squares), 256 * float(limits.eps) * largest


def _recentre(queries: Matrix, pool: Matrix) -> tuple[Matrix, Matrix]:
    """Move the origin into the data: |x|^2 + |y|^2 - 2 x.y loses its digits far from the origin."""
    if sparse.issparse(queries) or sparse.issparse(pool):
        return sparse.csr_array(queries), sparse.csr_array(pool)
    # A median is one of the data's own values, so whole numbers stay whole and ties stay ties.
    sample = np.sort(pool[:: len(pool) // 16 + 1], axis=0)
    centre = sample[len(sample) // 2]
    if pool.shape[1] <= 32:  # in few dimensions neighbours are very close, and more digits are cheap
        centre = centre.astype(np.float64)
    moved = pool - centre
    return moved if queries is pool else queries - centre, moved
