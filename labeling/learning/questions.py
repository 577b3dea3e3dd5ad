"""Which items to ask about: those whose answers would settle the most doubt around them."""

import numpy as np

from graph_ssl.arrays import Array
from graph_ssl.kernel import KernelRidge, cosine_kernel
from labeling.learning.sampling import thinned, weighted_sample

CANDIDATES = 1600
EXPLAINING = 600  # the answers nearest to the candidates, which say what is settled already
SHARPNESS = 6.0
RIDGE = 0.1
OWN_DOUBT = 0.3  # the power with which an item's own doubt counts


def most_instructive(points: Array, doubt: Array, answered: Array, count: int, skip: Array) -> Array:
    """Rows outside `skip` that greedily lower a Gaussian process's variance, weighted by `doubt`."""
    is_open = np.ones(len(points), bool)
    is_open[skip] = False
    rows = np.flatnonzero(is_open)
    if not (count := min(max(count, 0), len(rows))):
        return rows[:0]
    doubt = doubt[rows].clip(0) + 1e-6
    drawn, stands_for = weighted_sample(doubt, max(count, CANDIDATES), seed=len(answered))
    drawn, spare = drawn[:CANDIDATES], drawn[CANDIDATES:]
    weights = doubt[drawn] * stands_for[:CANDIDATES]
    covariance = _covariance(points[rows[drawn]], points[thinned(answered, 3000)])
    picks = _greedy(covariance, weights.astype(np.float32), doubt[drawn] ** OWN_DOUBT, min(count, len(drawn)))
    return rows[np.concatenate([drawn[picks], spare])]


def _covariance(candidates: Array, answered: Array) -> Array:
    across = cosine_kernel(candidates @ answered.T, SHARPNESS)
    nearest = np.argsort(-np.einsum("ij,ij->j", across, across), kind="stable")[:EXPLAINING]
    known = KernelRidge(cosine_kernel(answered[nearest] @ answered[nearest].T, SHARPNESS), RIDGE)
    return cosine_kernel(candidates @ candidates.T, SHARPNESS) - known.explained(across[:, nearest])


def _greedy(covariance: Array, weights: Array, appeal: Array, count: int) -> Array:
    """An answer at j takes C[i, j]^2 / (C[j, j] + ridge) off the variance at i.

    C is never rewritten: each pick adds a row to `taken`, and what is left is C - taken' taken.
    """
    squares, variances = covariance**2 @ weights, covariance.diagonal() + RIDGE
    taken, picks = np.zeros((count, len(weights)), np.float32), np.empty(count, np.intp)
    for turn in range(count):
        gains = appeal * squares / variances
        gains[picks[:turn]] = -np.inf
        picks[turn] = pick = gains.argmax()
        before = taken[:turn]
        taken[turn] = step = (covariance[pick] - before[:, pick] @ before) / np.sqrt(variances[pick])
        weighted = weights * step
        overlap = covariance @ weighted - before @ weighted @ before
        squares += step * (step * (weighted @ step) - 2 * overlap)
        variances -= step**2
    return picks
