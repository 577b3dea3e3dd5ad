"""b-matching with every degree exactly b, and the lower bound on its cost, by SciPy's HiGHS."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graph_ssl.arrays import Array, Graph, check_count
from graph_ssl.distances import Neighbors, Points, as_points, count, pair_distances, squared_distance_blocks
from graph_ssl.edges import Edges
from graph_ssl.fast_matching import fast_matching

TOLERANCE = 1e-6  # above HiGHS's own, for lengths scaled to a mean of 1
TOO_FEW_NEIGHBORS = "the precomputed neighbours cannot give every point {b} edges; list more of them"


@dataclass(frozen=True)
class Matching:
    """A b-regular `graph`, its total edge length `cost`, and a `bound` that no such graph can beat."""

    graph: Graph
    cost: float
    bound: float

    @property
    def gap(self) -> float:
        """The most that a better matching could save, as a share of `cost`."""
        return max(0.0, 1 - self.bound / self.cost) if self.cost else 0.0


def exact_b_matching(X: Points, b: int, *, time_limit: float = 60.0) -> Matching:
    """A graph in which every point has exactly b neighbours, with its cost and the bound on it.

    X is n x d or `Neighbors`. The linear relaxation is solved over all pairs of points. An integer
    programme then decides the edges that it left most in doubt (up to 63 points: all edges), and after
    `time_limit` seconds settles for the best graph so far. Meant for up to some thousands of points.

    >>> matching = exact_b_matching([[0], [1], [2], [10], [11], [12]], 1)
    >>> round(matching.cost), round(matching.bound)
    (10, 4)
    """
    points = _checked(X, b)
    n = count(points)
    if n * b % 2:
        raise ValueError(f"no graph gives {n} points {b} neighbours each: n * b must be even")
    start = fast_matching(points, b, shortfall=0)
    edges, shares, prices = _relax(points, b, start)
    bound = float(edges.lengths @ shares)

    extra = _best_priced(points, prices, max(3 * b, 63)).without(edges)
    edges, shares = Edges.join(edges, extra), np.concatenate([shares, np.zeros(extra.size)])
    # Wherever the fast matching disagrees is in doubt too, so that it remains a possible answer.
    in_doubt = np.abs(shares - (np.arange(edges.size) < start.size)) > TOLERANCE
    in_doubt[np.argsort(np.abs(edges.surcharges(prices)))[: max(4 * n, 2000)]] = True
    settled, doubtful = edges.take(~in_doubt & (shares > 0.5)), edges.take(in_doubt)
    chosen = _solve_integer(doubtful, b - settled.degrees(n), time_limit)

    answers = [start] if chosen is None else [Edges.join(settled, doubtful.take(chosen)), start]
    answers = [answer for answer in answers if 2 * answer.size == n * b]
    if not answers:
        raise ValueError(TOO_FEW_NEIGHBORS.format(b=b))
    best = min(answers, key=lambda answer: answer.lengths.sum())
    return Matching(best.adjacency(n), float(best.lengths.sum()), bound)


def matching_bound(X: Points, b: int) -> float:
    """The least total length of a b-matching in which edges may be taken in part: the LP bound.

    >>> round(matching_bound([[0], [1], [2], [10], [11], [12]], 1))
    4
    """
    points = _checked(X, b)
    edges, shares, _ = _relax(points, b, fast_matching(points, b, shortfall=0))
    return float(edges.lengths @ shares)


def _checked(X: Points, b: int) -> Points:
    points = as_points(X)
    check_count(b, "b")
    if b >= count(points):
        raise ValueError(f"no graph gives {count(points)} points {b} neighbours each: b must be below n")
    return points if isinstance(points, Neighbors) else points.astype(np.float64)


def _relax(points: Points, b: int, start: Edges) -> tuple[Edges, Array, Array]:
    """Solve the linear programme over all pairs by adding, while there are any, edges that would help.

    Returns the edges that were considered (`start` first), the share taken of each, and the node prices.
    """
    from scipy.optimize import linprog  # slow to import, and only exact matching needs it

    n = count(points)
    edges = Edges.join(start, _best_priced(points, np.zeros(n), b + 2).without(start))
    unit = edges.lengths.mean() if edges.lengths.any() else 1.0
    while True:
        # A node may leave degree unmet, at a cost above that of any chain of edges that would meet it.
        costs = np.concatenate([edges.lengths / unit, np.full(n, n * edges.lengths.max(initial=unit) / unit)])
        solution = linprog(
            costs,
            A_eq=sparse.hstack([_incidence(edges, n), sparse.eye_array(n)]),
            b_eq=np.full(n, b),
            bounds=np.column_stack([np.zeros(len(costs)), np.repeat([1, np.inf], [edges.size, n])]),
            method="highs-ds",
        )
        if not solution.success:
            raise RuntimeError(f"HiGHS could not solve the b-matching relaxation: {solution.message}")
        prices = solution.eqlin.marginals * unit
        # At most b of a node's present edges have a negative surcharge, so 2b will show an absent one.
        absent = _best_priced(points, prices, 2 * b).without(edges)
        helpful = absent.take(absent.surcharges(prices) < -TOLERANCE * unit)
        if helpful.size == 0:
            break
        edges = Edges.join(edges, helpful)
    if solution.x[edges.size :].max() > TOLERANCE:
        raise ValueError(TOO_FEW_NEIGHBORS.format(b=b))
    return edges, solution.x[: edges.size], prices


def _solve_integer(edges: Edges, degrees: Array, time_limit: float) -> Array | None:
    """A mask of the shortest edges that give these degrees, or None if none was found in time."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    solution = milp(
        edges.lengths / (edges.lengths.mean() or 1.0),
        constraints=LinearConstraint(_incidence(edges, len(degrees)), degrees, degrees),
        integrality=1,
        bounds=Bounds(0, 1),
        options={"time_limit": time_limit},
    )
    return None if solution.x is None else solution.x > 0.5


def _incidence(edges: Edges, n: int) -> sparse.csc_array:
    ends = np.column_stack([edges.low, edges.high]).ravel().astype(np.int32)
    starts = np.arange(0, len(ends) + 1, 2, dtype=np.int32)
    return sparse.csc_array((np.ones(len(ends)), ends, starts), shape=(n, edges.size))


def _best_priced(points: Points, prices: Array, k: int) -> Edges:
    """Each node's k edges of lowest surcharge."""
    best = []
    for indices, distances in _all_neighbors(points):
        order = np.argpartition(distances - prices[indices], min(k, indices.shape[1] - 1))[:, :k]
        best.append([np.take_along_axis(part, order, axis=1) for part in (indices, distances)])
    low, high, _ = Edges.listed_in(Neighbors(*map(np.vstack, zip(*best, strict=True))))
    return Edges(low, high, pair_distances(points, low, high))


def _all_neighbors(points: Points) -> Iterator[Neighbors]:
    """Every distance that is known, some rows at a time."""
    if isinstance(points, Neighbors):
        yield points
        return
    for block, squares, _ in squared_distance_blocks(points, points):
        np.fill_diagonal(squares[:, block], np.inf)
        yield Neighbors.from_matrix(np.sqrt(squares))
