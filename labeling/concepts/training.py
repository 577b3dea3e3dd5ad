"""From labels to detectors: choose the examples, fit each encoder's scores, and fuse them."""

from typing import NamedTuple

import numpy as np

from graph_ssl.arrays import Array
from graph_ssl.kernel import KernelRidge
from labeling.adaptation.sampling import sample_evenly
from labeling.concepts.detectors import Detectors, Views, choose_gammas, kernels, mean_kernel, stack, take
from labeling.concepts.fusion import fuse
from labeling.verdicts import NO, UNKNOWN, YES

MAX_EXAMPLES = 4000
ENOUGH_NEGATIVES = 500
RIDGE = 0.5


class Trained(NamedTuple):
    detectors: Detectors
    verdicts: Array  # (examples, c) what the detectors were fitted to, presumed NOs included
    held_out: Array  # (examples, c) each example's log-odds, had it been left out
    shares: Array  # (views,) how much each encoder counts


def train(examples: Views, verdicts: Array, background: Views, fusion: str) -> Trained:
    examples, verdicts = _choose_examples(examples, verdicts, background)
    gammas = choose_gammas(examples)
    equal = np.full(len(examples), 1 / len(examples), np.float32)
    if _lacks_negatives(verdicts).any():
        verdicts = _presume_negatives(mean_kernel(examples, gammas, equal), verdicts)
    if fusion == "kernel":
        fits = [regress(mean_kernel(examples, gammas, equal), verdicts)]
    else:
        fits = [regress(kernel, verdicts) for kernel in kernels(examples, examples, gammas)]
    weights, held_out = map(np.array, zip(*fits, strict=True))
    factors, bias, shares = fuse(held_out, verdicts, fusion)
    weights = weights * factors[:, None]
    if fusion == "kernel":
        weights, shares = weights * equal[:, None, None], equal
    detectors = Detectors(examples, gammas, weights.astype(np.float32), bias.astype(np.float32))
    log_odds = np.einsum("vij,vj->ij", held_out, factors) + bias
    return Trained(detectors, verdicts, log_odds.astype(np.float32), shares.astype(np.float32))


def regress(kernel: Array, verdicts: Array, ridge: float = RIDGE) -> tuple[Array, Array]:
    """Least-squares SVMs for all concepts: their weights and leave-one-out scores, both examples x c."""
    weights, held_out = np.zeros((2, *verdicts.shape), np.float32)
    # Concepts that are known for the same examples share one inversion, whose cost is cubic.
    groups: dict[bytes, list[int]] = {}
    for concept, column in enumerate(verdicts.T):
        groups.setdefault((column != UNKNOWN).tobytes(), []).append(concept)
    limit = int(MAX_EXAMPLES / len(groups) ** (1 / 3))
    for concepts in groups.values():
        known = verdicts[:, concepts]
        rows = sample_evenly(np.c_[known == YES, known[:, 0] != UNKNOWN], limit)
        targets, near = (known[rows] == YES).astype(np.float32), kernel[rows]
        model = KernelRidge(near.take(rows, axis=1), ridge)
        fitted = model.weights(targets)
        scores = near.T @ fitted
        scores[rows] = targets - fitted / model.inverse.diagonal()[:, None]
        weights[np.ix_(rows, concepts)], held_out[:, concepts] = fitted, scores
    return weights, held_out


def _lacks_negatives(verdicts: Array) -> Array:
    return (verdicts == NO).sum(axis=0) < ENOUGH_NEGATIVES


def _choose_examples(examples: Views, verdicts: Array, background: Views) -> tuple[Views, Array]:
    """A bounded sample of the labelled items, and unlabelled ones if a concept is short of negatives."""
    extra = min(len(background[0]), ENOUGH_NEGATIVES) if _lacks_negatives(verdicts).any() else 0
    rows = sample_evenly(np.c_[verdicts == YES, verdicts == NO], MAX_EXAMPLES - extra)
    unlabelled = np.linspace(0, len(background[0]) - 1, extra).astype(int)
    # Files hold half precision: round now, so that saving changes no score.
    views = [
        v.astype(np.float16).astype(np.float32)
        for v in stack(take(examples, rows), take(background, unlabelled))
    ]
    return views, np.pad(verdicts[rows], ((0, extra), (0, 0)), constant_values=UNKNOWN)


def _presume_negatives(kernel: Array, verdicts: Array) -> Array:
    """Where NOs are few, count as NO the unjudged examples that do not look like the concept."""
    verdicts = verdicts.copy()
    for column in (verdicts[:, j] for j in np.flatnonzero(_lacks_negatives(verdicts))):
        is_unknown = column == UNKNOWN
        if is_unknown.any():
            y = column == YES
            likeness = kernel[:, y].mean(axis=1) - kernel[:, ~y].mean(axis=1)
            column[is_unknown & (likeness <= np.quantile(likeness[is_unknown], 0.8))] = NO
    return verdicts
