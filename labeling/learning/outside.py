"""Which items of a single-label job fit none of its classes."""

import numpy as np
from scipy.special import expit

from graph_ssl.arrays import Array, divide
from labeling.learning.hints import Scores, peaks
from labeling.learning.logistic import learnt_odds
from labeling.learning.sampling import thinned
from labeling.learning.space import Space
from labeling.verdicts import NO, UNKNOWN, YES, Answers

FOREIGN = (
    0.3  # with a worse fit than this to every name, where 1 is a name's best matches, an item is flagged
)
STEEPNESS = 10.0
UNHINTED = -4.0


def outside_prior(space: Space, class_count: int, texts: Scores) -> Array:
    """Each item's log-odds of fitting no class. Only names can tell, and only if every class has one."""
    if len(texts.columns) < class_count:
        return np.full(len(space), UNHINTED, np.float32)
    # Whole styles of picture, such as sketches, match every text badly, yet match one better than the others.
    fit = _best_fit(texts.values - np.median(thinned(texts.values)))
    if class_count == 1:  # half of the items lie below the median, even if they all belong
        return np.minimum(STEEPNESS * (FOREIGN - fit), -1)
    fit = np.maximum(fit, _best_fit(texts.values - texts.values.mean(axis=1, keepdims=True)))
    return STEEPNESS * (FOREIGN - fit) if fit.max() > FOREIGN else np.full_like(fit, UNHINTED)


def _best_fit(scores: Array) -> Array:
    return divide(scores, peaks(scores).clip(0)).max(axis=1)


def outside_chances(space: Space, prior: Array, answers: Answers) -> Array:
    is_inside, is_outside = (answers.verdicts == YES).any(axis=1), (answers.verdicts == NO).all(axis=1)
    verdicts = np.select([is_outside, is_inside], [YES, NO], UNKNOWN)[:, None]
    odds = learnt_odds(space.smooth, prior[:, None], answers.rows, verdicts)[:, 0]
    odds[answers.rows] += 40 * verdicts[:, 0]
    return expit(odds)
