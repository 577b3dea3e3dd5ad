"""Whether the answers show the hints to be worse than none, as names such as "A" or "keep" are."""

import numpy as np
from scipy.special import expit, log_expit

from graph_ssl.arrays import Array
from labeling.learning.sampling import spread_rows
from labeling.verdicts import NO, UNKNOWN, YES, Answers

DISPROOF = -3.0  # the log-likelihood ratio, of the hints against none, below which they are dropped
SLIPS = 0.2  # the share of answers that hints need not explain, so that no single one decides
MOST = 2000  # answers that are weighed


def misleads(chances: Array, answers: Answers) -> bool:
    """For a single-label job. An item that the hints leave open says nothing, however it was chosen."""
    rows, verdicts = _sample(answers)
    is_inside = (verdicts != NO).any(axis=1)
    rows, allowed = rows[is_inside], verdicts[is_inside] != NO
    gains = (chances[rows] * allowed).sum(axis=1) / allowed.mean(axis=1)
    return bool(np.log(SLIPS + (1 - SLIPS) * gains).sum() < DISPROOF)


def misleading_classes(odds: Array, answers: Answers) -> Array:
    """For a multi-label job, a mask: each class is judged on its own, and all of them together."""
    rows, verdicts = _sample(answers)
    odds = odds[rows] / 2  # halved, to allow for slips
    gains = _likelihood(odds, verdicts) - _likelihood(np.zeros_like(odds), verdicts)
    return (gains < DISPROOF) | (gains.sum() < DISPROOF) & (gains < -DISPROOF)


def _sample(answers: Answers) -> tuple[Array, Array]:
    chosen = spread_rows(len(answers.rows), MOST)
    return answers.rows[chosen], answers.verdicts[chosen]


def _likelihood(odds: Array, verdicts: Array) -> Array:
    """Each class's, at the level that fits best: a hint is not blamed for how common its class is."""
    is_known, level = verdicts != UNKNOWN, np.zeros(odds.shape[1])
    for _ in range(20):
        chances = expit(odds + level) * is_known
        step = ((verdicts == YES) - chances).sum(axis=0) / ((chances * (1 - chances)).sum(axis=0) + 0.1)
        level += step.clip(-1, 1)
    return (log_expit(verdicts * (odds + level)) * is_known).sum(axis=0)
