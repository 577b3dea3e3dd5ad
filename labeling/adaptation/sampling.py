"""Bounds the number of examples that a kernel matrix is built over."""

import numpy as np

from graph_ssl.arrays import Array


def sample_evenly(members: Array, limit: int) -> Array:
    """At most `limit` rising positions of the rows of `members`, an n x g table of who is in which group.

    The groups take turns to draw a row, so a small group is kept whole. A row in no group is never drawn.
    """
    order = np.random.default_rng(0).permutation(len(members))
    turn = np.full(len(members), np.inf)
    for group in members.T:
        rows = order[group[order]]
        turn[rows] = np.minimum(turn[rows], np.arange(len(rows)))
    drawn = np.argsort(turn, kind="stable")[:limit]
    return np.sort(drawn[np.isfinite(turn[drawn])])


def sample_classes(rows: Array, y: Array, limit: int) -> Array:
    """At most `limit` of `rows`, sparing the rarer class of the booleans y."""
    return rows[sample_evenly(np.c_[y[rows], ~y[rows]], limit)]
