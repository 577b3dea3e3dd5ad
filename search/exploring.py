"""Choosing a page for what its marks will teach, as well as for its scores."""

import numpy as np

from graph_ssl.arrays import Array
from search.model import MARK_NOISE
from search.round import Round
from search.space import Batch

CURIOSITY = 0.5  # the worth of one standard deviation of the model's doubt, in points of score
LARGEST_PAGE = 100  # longer lists are for reading, not for marking
BORDER = 0.5
PLENTY = (120, 280)  # likely items at which scouting starts, and at which it takes half a page
MOST_SCOUTS = 8


def choose_page(state: Round, candidates: Batch, scores: Array, count: int) -> Array:
    """The positions, ascending, of `count` of the candidates, which come best first.

    Each pick adds a bonus for doubt to the scores, and settles the doubt about the items like it. So a page
    of equally good items is varied. For the last picks, the scouts, every score above the border counts the
    same: they find out how far a large class reaches, which its best items never would.
    """
    if not state.lessons.marked.any() or not 0 < count < min(len(scores), LARGEST_PAGE + 1):
        return np.arange(min(count, len(scores)))
    scouts = _scouts(state, candidates, scores, count)
    pool = np.arange(min(4 * count, len(scores)))
    if scouts:
        pool = np.union1d(pool, np.linspace(0, np.sum(scores > BORDER) - 1, 100, dtype=int))
    covariance = state.model.covariance(candidates[pool])
    worth, variance, picks = scores[pool], covariance.diagonal(), []
    settled = np.zeros((count, len(pool)), covariance.dtype)  # the rows of a Cholesky factor
    for place in range(count):
        if place == count - scouts:
            worth = 5 * np.minimum(worth, BORDER)  # steep, so that scouts do not stray past the border
        pick = (worth + CURIOSITY * np.sqrt(np.abs(variance))).argmax()
        picks.append(pick)
        worth[pick] = -np.inf
        unsettled = covariance[pick] - settled[:place, pick] @ settled[:place]
        settled[place] = unsettled / (float(variance[pick]) + MARK_NOISE) ** 0.5
        variance = variance - settled[place] ** 2
    return np.sort(pool[picks])


def _scouts(state: Round, candidates: Batch, scores: Array, count: int) -> int:
    """A miss costs little only if there is much to find, and teaches much only if misses are rare."""
    # Words match whole families of classes, so their prior is weak evidence of a large one.
    likely = np.sum((scores - candidates.prior.clip(0) / 2) > BORDER)
    hit_rate = state.model.targets[state.lessons.marked].mean()
    return min(round(count / 2 * np.interp(likely, PLENTY, (0, 1)) * hit_rate**4), MOST_SCOUTS)
