"""Which points are joined. Each function returns a symmetric, binary, sparse n x n matrix.

X is n x d, dense or sparse, or precomputed `Neighbors`.
"""

import logging

import numpy as np

from graph_ssl.arrays import Array, Graph, check_count
from graph_ssl.distances import Neighbors, Points, as_points, count, pair_distances
from graph_ssl.edges import Edges
from graph_ssl.exact_matching import exact_b_matching
from graph_ssl.fast_matching import fast_matching
from graph_ssl.neighbors import PROBES, compare, neighbor_lists

logger = logging.getLogger("graph_ssl")


def threshold_graph(X: Points, radius: float) -> Graph:
    """Join the points that are at most `radius` apart. Some may be left without a neighbour.

    >>> threshold_graph([[0], [1], [5]], 1).sum(axis=1).tolist()
    [1.0, 1.0, 0.0]
    """
    points = as_points(X)
    if not 0 <= radius < np.inf:
        raise ValueError(f"radius must be a finite number of at least 0; got {radius!r}")
    if isinstance(points, Neighbors):
        edges = Edges.listed_in(points)
    else:
        pairs = []

        def keep_near(queries: Array, pool: Array, squares: Array, error: float) -> None:
            rows, cols = np.nonzero(squares <= radius**2 + error)
            pairs.append([queries[rows], pool[cols]])

        compare(points, 0, PROBES, keep_near)
        rows, cols = np.hstack(pairs)
        # Measured again, because the search's rounding must not decide a pair on the boundary.
        edges = Edges.between(rows, cols, pair_distances(points, rows, cols))
    return edges.take(edges.lengths <= radius).adjacency(count(points))


def knn_graph(X: Points, k: int) -> Graph:
    """Join each point to its k nearest (to all others if k >= n). Hubs end up with far more than k.

    >>> knn_graph([[0], [1], [5]], 1).sum(axis=1).tolist()
    [1.0, 2.0, 1.0]
    """
    points = as_points(X)
    check_count(k, "k")
    return Edges.listed_in(neighbor_lists(points, k)).adjacency(count(points))


def b_matching(X: Points, b: int, exact: bool = False) -> Graph:
    """Give every point b neighbours, keeping the total length of the edges low.

    By default no point gets more than b, and from features at least 99% of the n b / 2 edges are placed
    (all pairs if b >= n). With `exact=True` every degree is b, an impossible request is an error, and
    the gap to the lower bound is logged; `exact_b_matching` returns it.

    >>> b_matching([[0], [1], [2], [9]], 2).sum(axis=1).tolist()
    [2.0, 2.0, 2.0, 2.0]

    Jebara, Wang and Chang, "Graph construction and b-matching for semi-supervised learning", ICML 2009.
    """
    if exact:
        matching = exact_b_matching(X, b)
        logger.info(
            "b-matching costs %g, with a gap of %.4f%% to the bound", matching.cost, 100 * matching.gap
        )
        return matching.graph
    points = as_points(X)
    check_count(b, "b")
    return fast_matching(points, b).adjacency(count(points))
