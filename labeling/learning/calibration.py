"""From a single-label job's logits to probabilities that mean what they say.

The answers are no fair test of that: they were asked for because they were hard, and each one has shaped the
guesses around it. So the start is a rule that needs no answers, and they correct it as they grow many.
"""

import numpy as np
from scipy.special import expit

from graph_ssl.arrays import Array
from labeling.learning.mixture import cached_blocks, softmax
from labeling.learning.sampling import thinned

SCALE = 0.5
# The rule is a straight line in the best class's log-odds. It lies higher in a collection whose classes are
# distinct than in one where they overlap, and where no hints have widened the leads.
SLOPE, SHIFT, CLARITY, UNHINTED = 0.63, -2.73, 0.93, 0.96
FEW, MANY = 3, 10  # answers a class, between which the held-out answers come to count in full
STIFFNESS = np.diag([8.0, 72.0])  # the prior precision of their corrections to the shift and the slope


def calibrated(logits: Array, unhinted: float, held_out: Array, classes: Array) -> Array:
    """`unhinted` is the share of the classes that have no hint.

    `held_out` has the logits that some answered items would have without their answers, `classes`.
    """
    chances = softmax(logits, SCALE)
    if logits.shape[1] < 2:
        return chances
    overlap = 1.02 - softmax(thinned(logits)).max(axis=1).mean()
    level = SHIFT - CLARITY * np.log(overlap) + UNHINTED * unhinted
    shift, steepening = _corrections(softmax(held_out, SCALE), classes, level)
    for block in cached_blocks(chances):
        _rescale(chances[block], SLOPE * (1 + steepening), level * (1 + steepening) + shift)
    return chances


def _rescale(chances: Array, slope: float, level: float) -> None:
    """Put each row's best class's log-odds through a straight line, in place."""
    best = np.arange(len(chances)), chances.argmax(axis=1)
    top = chances[best]
    chances[best] = 0
    rest, second = np.einsum("ij->i", chances), chances.max(axis=1)
    odds = slope * np.log(top / rest, dtype=float) + level
    # The best class stays the best, and a tie stays a tie.
    lead = np.log(top / second)
    top = second * np.exp(np.clip(odds + np.log(rest / second), 0.05 * lead, 4 * lead))
    chances *= (1 / (top + rest)).astype(np.float32)[:, None]
    chances[best] = top = top / (top + rest)
    # Where even a tie with the runner-up claims too much, the surplus is shared among all classes.
    even = 1 / chances.shape[1]
    shared = ((top - expit(odds)) / (top - even + 1e-6)).clip(0, 0.9).astype(np.float32)[:, None]
    chances *= 1 - shared
    chances += shared * even


def _corrections(chances: Array, classes: Array, level: float) -> Array:
    """Platt's scaling of the rule's log-odds, by Newton's method."""
    top = chances.max(axis=1).astype(float).clip(max=1 - 1e-6)
    odds, is_right = SLOPE * np.log(top / (1 - top)) + level, chances.argmax(axis=1) == classes
    # By the median, so that reviewing one class does not speak for the others.
    usual = np.median(counts := np.bincount(classes, minlength=chances.shape[1]))
    weights = np.clip((usual - FEW) / (MANY - FEW), 0, 1) * np.minimum(1, 3 * usual / counts[classes])
    features, found = np.column_stack([np.ones(len(odds)), odds]), np.zeros(2)
    for _ in range(12):
        expected = expit(odds + features @ found)
        curvature = (features.T * weights * (expected * (1 - expected)).clip(0.02)) @ features + STIFFNESS
        found += np.linalg.solve(curvature, (weights * (is_right - expected)) @ features - STIFFNESS @ found)
    return found
