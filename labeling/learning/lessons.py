"""What a single-label job's answers teach: a Gaussian process of how they depart from the prior."""

from dataclasses import dataclass

import numpy as np

from graph_ssl.arrays import Array
from graph_ssl.kernel import KernelRidge, cosine_kernel
from labeling.learning.mixture import cached_blocks, softmax
from labeling.learning.prior import Prior
from labeling.learning.sampling import weighted_sample
from labeling.learning.space import Space
from labeling.verdicts import NO, Answers

MOST = 1000  # answers that the process is fitted to; the rest count through the centres and the graph
SHARPNESS = 3.0
RIDGE = 0.1
FAITH = 5.0  # how many answers it takes to halve the belief in a prior that they all contradict
CLASS_SAY = 3.0  # the most answers that one class counts as in that, however many it has
REBUFF = 0.6  # how far below zero a rejected class is put, if the prior was sure of it
HINT_SAY = 0.5  # the weight of the prior's logits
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
        # What was rejected gets less than nothing, or its hint would still lift it above those.
        guesses, is_rejected = expected, ~allowed & (allowed.sum(axis=1, keepdims=True) > 1)
        for _ in range(2):
            targets = (guesses + 1e-15) * allowed
            targets /= targets.sum(axis=1, keepdims=True)
            faith = _faith(ridge, expected, targets)
            targets -= REBUFF * expected * is_rejected
            weights = ridge.weights(targets - faith * expected)
            shares = targets - weights / ridge.inverse.diagonal()[:, None]
            unaided = _logits(faith, prior.logits[rows], shares, kernel.max(axis=1, initial=0))
            guesses = softmax(unaided, 0.5)

        def correction(others: Array) -> Array:
            across = cosine_kernel(others @ points.T, SHARPNESS)
            return np.column_stack([across @ weights, across.max(axis=1, initial=0)])

        found = space.anchors.evaluate(correction)
        logits = np.empty_like(prior.logits)
        for block in cached_blocks(logits):
            shares = faith * prior.chances[block] + found[block, :-1]
            logits[block] = _logits(faith, prior.logits[block], shares, found[block, -1])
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
    return weighted_sample(appeal, MOST)[0]


def _faith(ridge: KernelRidge, expected: Array, targets: Array) -> float:
    """How much of the prior the answers bear out: its coefficient, by generalised least squares."""
    claims = expected - 1 / expected.shape[1]
    weighted = ridge.weights(claims)
    borne_out, tested = (weighted * targets).sum(axis=0), (weighted * claims).sum(axis=0)
    says = CLASS_SAY / np.maximum(tested, CLASS_SAY)
    return float(np.clip((says @ borne_out + FAITH) / (says @ tested + FAITH), 0, 1))


def _logits(faith: float, hinted: Array, shares: Array, nearness: Array) -> Array:
    """`shares` are the process's estimates, and `nearness` is the kernel's value for the nearest answer."""
    say = ANSWER_SAY / (1 + REMOTENESS * (1 - nearness.clip(0, 1) ** 2))
    return faith * HINT_SAY * hinted + say[:, None] * shares
