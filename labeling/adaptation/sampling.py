"""Bounds the number of examples that a kernel matrix is built over. The same input gives the same sample."""

import numpy as np

from graph_ssl.arrays import Array
from labeling.verdicts import NO, YES


def sample_verdicts(verdicts: Array, limit: int) -> Array:
    """At most `limit` rising positions among the rows of an n x c table that have a YES or a NO.

    Each concept's YESes and its NOs take turns to draw a row, so the rare ones are kept whole.
    """
    order = np.random.default_rng(0).permutation(len(verdicts))
    turn = np.full(len(verdicts), np.inf)
    for column in np.ascontiguousarray(verdicts[order].T):
        for verdict, start in ((YES, 0.0), (NO, 0.5)):
            rows = order[column == verdict]
            turn[rows] = np.minimum(turn[rows], start + np.arange(len(rows)))
    drawn = np.argsort(turn, kind="stable")[:limit]
    return np.sort(drawn[np.isfinite(turn[drawn])])


def sample_classes(rows: Array, y: Array, limit: int) -> Array:
    """At most `limit` of `rows`, sparing the rarer class of the booleans y."""
    return rows[sample_verdicts(np.where(y[rows, None], YES, NO), limit)]


def spread(count: int, limit: int) -> Array:
    """At most `limit` positions, evenly spaced over `count`."""
    return np.linspace(0, count, min(count, limit), endpoint=False).astype(np.intp)
