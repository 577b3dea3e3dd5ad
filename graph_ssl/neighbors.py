"""Nearest-neighbour search: exhaustive for small inputs, within FAISS's k-means cells for large ones."""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from graph_ssl.arrays import Array, Matrix, as_features, check_count, row_blocks
from graph_ssl.distances import Neighbors, Points, squared_distance_blocks

EXHAUSTIVE_LIMIT = 10_000  # points; up to here, comparing all pairs takes under a second
PROBES = 6
SAMPLES_PER_CELL = 40


def nearest_neighbors(X: Matrix, k: int, *, probes: int | None = PROBES) -> Neighbors:
    """Each point's k nearest other points, nearest first; ties go to the lowest index.

    X is n x d, dense or sparse, and k is capped at n - 1. Above 10,000 dense points the search is
    approximate: more `probes` find more of the true neighbours, and None finds them all.

    >>> nearest_neighbors([[0], [1], [5]], 1).indices.ravel().tolist()
    [1, 0, 1]
    """
    check_count(k, "k")
    if probes is not None:
        check_count(probes, "probes")
    return neighbor_lists(as_features(X), k, probes)


def neighbor_lists(points: Points, k: int, probes: int | None = PROBES) -> Neighbors:
    """`nearest_neighbors` of checked points. Precomputed lists may be shorter, or end in infinities."""
    if isinstance(points, Neighbors):
        return smallest(points, k)
    n = points.shape[0]
    k = min(k, n - 1)
    found = Neighbors(np.empty((n, k), np.int32), np.empty((n, k), points.dtype))

    def keep_nearest(queries: Array, pool: Array, squares: Array, _: float) -> None:
        nearest = smallest_columns(squares, k)
        found.indices[queries] = pool[nearest]
        found.distances[queries] = np.sqrt(np.take_along_axis(squares, nearest, axis=1))

    compare(points, k, probes, keep_nearest)
    return found


def nearest_in(queries: Matrix, pool: Matrix, k: int) -> Neighbors:
    """For each query, the k nearest points of the pool, by exhaustive search."""
    indices, distances = [], []
    for _, squares, _ in squared_distance_blocks(queries, pool):
        indices.append(smallest_columns(squares, k))
        distances.append(np.sqrt(np.take_along_axis(squares, indices[-1], axis=1)))
    return Neighbors(np.vstack(indices), np.vstack(distances))


def smallest(lists: Neighbors, k: int) -> Neighbors:
    """The k nearest entries of each list, nearest first."""
    order = np.lexsort((lists.indices, lists.distances))[:, :k]
    return Neighbors(*(np.take_along_axis(part, order, axis=1) for part in lists))


def smallest_columns(values: Array, k: int) -> Array:
    """The columns of each row's k smallest non-negative values, smallest first."""
    # Non-negative floats order as their bits do. With the column written over the last bits, a plain
    # partition does the work of argpartition in half the time, and ties go to the lowest column.
    width = values.shape[1]
    column_bits = (1 << width.bit_length()) - 1
    keys = values.astype(np.float64).view(np.int64)
    if values.dtype != np.float32:  # a widened float32 ends in zeros already
        keys &= ~column_bits
    keys |= np.arange(width)
    keys.partition(min(k, width - 1), axis=1)
    return np.sort(keys[:, :k], axis=1) & column_bits


def compare(
    X: Matrix, k: int, probes: int | None, visit: Callable[[Array, Array, Array, float], None]
) -> None:
    """Compare every point with a pool of at least k others that should hold its neighbours.

    `visit` is called, perhaps from several threads, with some points, their pool, the squared distances
    (infinite from a point to itself) and a bound on their rounding error.
    """
    n = X.shape[0]

    def compare_group(queries: Array, pool: Array) -> None:
        features = (X if len(group) == n else X[group] for group in (queries, pool))
        for block, squares, error in squared_distance_blocks(*features):
            squares[np.arange(len(squares)), np.searchsorted(pool, queries[block])] = np.inf
            visit(queries[block], pool, squares, error)

    if probes is None or n <= EXHAUSTIVE_LIMIT or sparse.issparse(X):
        compare_group(np.arange(n), np.arange(n))
        return
    # A thread for each cell also shares out the selection, which BLAS's own threads would leave serial.
    blas = ThreadpoolController().select(user_api="blas")
    threads = max((library["num_threads"] for library in blas.info()), default=os.cpu_count())
    cells = list(_cells(X, k, probes))
    with blas.limit(limits=1), ThreadPoolExecutor(threads) as executor:
        list(executor.map(compare_group, *zip(*cells, strict=True)))


def _cells(X: Array, k: int, probes: int) -> Iterator[tuple[Array, Array]]:
    """For each k-means cell: its points, and all points that have it among their `probes` nearest cells.

    This is an inverted file turned around. A cell's points share one pool, so their search is one
    matrix product and no partial results need merging.
    """
    n = len(X)
    nearest_cells = _nearest_cells(X, probes)
    if (nearest_cells < 0).any():
        raise ValueError("X has values so far from the rest that their squared distances overflow")
    cells = nearest_cells.max() + 1
    homes, pools = _members(nearest_cells[:, :1], cells), _members(nearest_cells, cells)
    for home, pool in zip(homes, pools, strict=True):
        if len(home):
            yield home, pool if len(pool) > k else np.arange(n)


def _nearest_cells(X: Array, probes: int) -> Array:
    """Cluster X into about sqrt(n) cells, and list each point's nearest few."""
    import faiss  # here, because small inputs should not pay for the import

    n, d = X.shape
    cells = math.isqrt(n)
    sample = X[np.random.default_rng(0).choice(n, min(n, SAMPLES_PER_CELL * cells), replace=False)]
    # FAISS works in float32, so keep its numbers near the origin and of moderate size.
    origin, unit = sample.mean(axis=0), np.ptp(sample) or 1.0
    sample = (sample - origin) / unit
    kmeans = faiss.Kmeans(d, cells, niter=5, min_points_per_centroid=1)
    kmeans.train(sample)
    # On noisy data k-means spends many centres on single points. Without those the other cells are
    # larger, so fewer probes cover the same share of the data.
    is_used = np.bincount(kmeans.assign(sample)[1], minlength=cells) >= len(sample) / cells / 3
    index = faiss.IndexFlatL2(d)
    index.add(kmeans.centroids[is_used])
    probes = min(max(2, round(probes * is_used.mean())), probes, index.ntotal)
    nearest = [index.search((X[block] - origin) / unit, probes)[1] for block in row_blocks(n, d)]
    return np.vstack(nearest)


def _members(nearest_cells: Array, cells: int) -> list[Array]:
    """For each cell, in ascending order, the rows that name it."""
    rows = np.argsort(nearest_cells, axis=None, kind="stable") // nearest_cells.shape[1]
    return np.split(rows, np.cumsum(np.bincount(nearest_cells.ravel(), minlength=cells))[:-1])
