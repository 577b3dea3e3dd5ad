"""From a single-label job's logits to probabilities that mean what they say.

The answers are no fair test of that: they were asked for because they were hard, and each one has shaped the
guesses around it. So the start is a rule that needs no answers, and they correct it as they grow many.
"""

import numpy as np
from scipy.special import expit

from graph_ssl.arrays import Array
from labeling.learning.mixture import softmax

SCALE = 0.5
# The best class's log-odds are multiplied by SLOPE - CLARITY log(mean doubt + LEAST_DOUBT), and shifted: the
# same lead says more in a collection whose classes are distinct than in one where they overlap.
SLOPE, CLARITY, LEAST_DOUBT, SHIFT = 0.25, 0.23, 0.02, -0.4
FEW, MANY = 3, 10  # answers a class, between which the held-out answers come to count in full
STIFFNESS = np.diag([8.0, 72.0])  # the prior precision of their corrections to the shift and the slope


def calibrated(logits: Array, held_out: Array, classes: Array) -> Array:
    """`held_out` has the logits that some answered items would have without their answers, `classes`."""
    chances = softmax(logits, SCALE)
    if logits.shape[1] < 2:
        return chances
    rows, best = np.arange(len(logits)), logits.argmax(axis=1)
    top = chances[rows, best]
    chances[rows, best] = 0
    rest, second = np.einsum("ij->i", chances), chances.max(axis=1)
    slope = SLOPE - CLARITY * np.log(rest.mean() + LEAST_DOUBT)
    odds = slope * np.log(top / rest) + SHIFT
    shift, steepening = _corrections(softmax(held_out, SCALE), classes, slope)
    odds += shift + steepening * odds
    # The best class stays the best, and a tie stays a tie.
    lead = np.log(top / second)
    top = np.exp(np.clip(odds + np.log(rest / second), 0.05 * lead, 4 * lead).astype(float)) * second
    chances *= (1 / (top + rest)).astype(np.float32)[:, None]
    chances[rows, best] = top / (top + rest)
    return chances


def _corrections(chances: Array, classes: Array, slope: float) -> Array:
    """Platt's scaling of the rule's log-odds, by Newton's method."""
    top = chances.max(axis=1).astype(float).clip(max=1 - 1e-6)
    odds, is_right = slope * np.log(top / (1 - top)) + SHIFT, chances.argmax(axis=1) == classes
    # By the median, so that reviewing one class does not speak for the others.
    usual = np.median(counts := np.bincount(classes, minlength=chances.shape[1]))
    weights = np.clip((usual - FEW) / (MANY - FEW), 0, 1) * np.minimum(1, 3 * usual / counts[classes])
    features, found = np.column_stack([np.ones(len(odds)), odds]), np.zeros(2)
    for _ in range(12):
        expected = expit(odds + features @ found)
        curvature = (features.T * weights * (expected * (1 - expected)).clip(0.02)) @ features + STIFFNESS
        found += np.linalg.solve(curvature, (weights * (is_right - expected)) @ features - STIFFNESS @ found)
    return found
