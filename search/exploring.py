"""Choosing a page for what its marks will teach, as well as for its scores."""

import numpy as np

from graph_ssl.arrays import Array
from search.model import MARK_NOISE
from search.round import Round
from search.space import Batch

CURIOSITY = 0.5  # the worth of one standard deviation of doubt, in points of score
LARGEST_PAGE = 100  # longer lists are for reading, not for marking
BORDER = 0.5
PLENTY = (80, 250)
SHARE = 0.5
GR = 0.5
HP = 4
SURE = 0.5
SHORT = 4
MOST = 12


def choose_page(state: Round, candidates: Batch, scores: Array, count: int) -> Array:
    """Positions of `count` candidates, best first. The candidates come best first too."""
    if (
        not (state.lessons.positive & state.lessons.marked).any()
        or not count < len(scores)
        or count > LARGEST_PAGE
    ):
        return np.arange(min(count, len(scores)))
    scouts = _scouts(state, candidates, scores, count)
    border = max(np.count_nonzero(scores > BORDER), count)
    pool = np.arange(min(SHORT * count, len(scores)))
    if scouts:
        pool = np.union1d(pool, np.linspace(0, border - 1, 100, dtype=int))
    covariance = state.model.covariance(candidates.points[pool])
    worth, chosen = scores[pool].copy(), []
    for place in range(count):
        if place == count - scouts:
            worth = np.where(worth > -np.inf, 5 * np.minimum(worth, BORDER), -np.inf)
        variance = covariance.diagonal()
        pick = np.argmax(worth + CURIOSITY * np.sqrt(np.abs(variance)))
        chosen.append(pick)
        worth[pick] = -np.inf
        covariance -= np.outer(covariance[pick], covariance[pick] / (variance[pick] + MARK_NOISE))
    return np.sort(pool[chosen])


def _scouts(state: Round, candidates: Batch, scores: Array, count: int) -> int:
    likely = np.count_nonzero(scores - GR * candidates.prior > SURE)
    hit_rate = state.model.targets[state.lessons.marked].mean()
    return min(MOST, round(count * SHARE * np.interp(likely, PLENTY, (0, 1)) * hit_rate**HP))
