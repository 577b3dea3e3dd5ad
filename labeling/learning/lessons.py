"""What a single-label job's answers teach: a Gaussian process of how they depart from the prior."""

from dataclasses import dataclass

import numpy as np

from graph_ssl.arrays import Array
from graph_ssl.kernel import KernelRidge, cosine_kernel
from labeling.learning.mixture import softmax
from labeling.learning.prior import Prior
from labeling.learning.space import Space
from labeling.verdicts import NO, Answers

MOST = 1200  # answers that the process is fitted to; the rest count through the centres and the graph
SHARPNESS = 3.0
RIDGE = 0.1
FAITH = 5.0  # how many answers it takes to halve the belief in a prior that they all contradict
HINT_SAY = 0.5
ANSWER_SAY = 14.5  # the logit of a class that the process is sure of, beside an answer
REMOTENESS = 0.7  # far from every answer, that is divided by one plus this


@dataclass(frozen=True)
class Lessons:
    logits: Array  # (n, c)
    held_out: Array  # (l, c): each answered item's logits without its own answer

    @classmethod
    def learn(cls, space: Space, prior: Prior, answers: Answers) -> "Lessons":
        """Each of `answers` names a class, or rules out some but not all."""
        fitted = _chosen(prior, answers)
        rows, allowed = answers.rows[fitted], answers.verdicts[fitted] != NO
        points, expected = space.smooth[rows], prior.chances[rows]
        kernel = cosine_kernel(points @ points.T, SHARPNESS)
        ridge = KernelRidge(kernel, RIDGE)
        np.fill_diagonal(kernel, 0)

        # A rejection's target is the best guess among the classes left: first the prior's, then a better one.
        guesses = expected
        for _ in range(2):
            targets = (guesses + 1e-15) * allowed
            targets /= targets.sum(axis=1, keepdims=True)
            faith = _faith(ridge, expected, targets)
            weights = ridge.weights(targets - faith * expected)
            shares = targets - weights / ridge.inverse.diagonal()[:, None]
            unaided = _logits(faith, prior.logits[rows], shares, kernel.max(axis=1, initial=0))
            guesses = softmax(unaided, 0.5)

        def correction(others: Array) -> Array:
            across = cosine_kernel(others @ points.T, SHARPNESS)
            return np.column_stack([across @ weights, across.max(axis=1, initial=0)])

        found = space.anchors.evaluate(correction) if len(rows) else np.zeros((1, 2), np.float32)
        shares = faith * prior.chances
        shares += found[:, :-1]
        logits = _logits(faith, prior.logits, shares, found[:, -1])
        held_out = logits[answers.rows]
        held_out[fitted] = unaided
        return cls(logits, held_out)


def _chosen(prior: Prior, answers: Answers) -> Array:
    """A sample that favours small classes and unclear items.

    It must not favour the answers that contradict the prior: the process would take them for the rule.
    """
    if len(answers.rows) <= MOST:
        return np.arange(len(answers.rows))
    classes = answers.verdicts.argmax(axis=1)
    appeal = (1.2 - prior.chances[answers.rows].max(axis=1)) / np.sqrt(np.bincount(classes)[classes])
    return np.sort(np.argsort(np.random.default_rng(0).exponential(size=len(classes)) / appeal)[:MOST])


def _faith(ridge: KernelRidge, expected: Array, targets: Array) -> float:
    """How much of the prior the answers bear out: its coefficient, by generalised least squares."""
    claims = expected - 1 / expected.shape[1]
    weighted = ridge.weights(claims)
    return float(np.clip(((weighted * targets).sum() + FAITH) / ((weighted * claims).sum() + FAITH), 0, 1))


def _logits(faith: float, hinted: Array, shares: Array, nearness: Array) -> Array:
    """Overwrites `shares`, the process's estimate of each class. `nearness` is the kernel's largest value."""
    shares *= (ANSWER_SAY / (1 + REMOTENESS * (1 - nearness.clip(0, 1) ** 2)))[:, None]
    shares += faith * HINT_SAY * hinted
    return shares
