"""The default method: soft labels, diffused and diagnosed under several guesses of the relevant share.

Each guess is a column of the arrays here. docs/reranking-methods.md gives the reasons and the formulas.
"""

import numpy as np

from graph_ssl.arrays import Array, divide
from search.reranking.contract import Reranker, Reranking
from search.reranking.graph import diffused, matched_graph
from search.reranking.ridge import LinearRidge

SHARES = np.array([0.06, 0.1, 0.15, 0.2, 0.27, 0.35, 0.45, 0.6, 0.8])
ROUNDS = 5
SOFTNESS = 0.25  # how far from the cut, in deviations, a label is still unsure
ANCHOR = 0.5  # the evidence's weight beside the diagnosed labels, which would drift without it
FIT_WEIGHT = 25.0  # a guess is judged by how well its labels fit the pictures,
AGREEMENT_WEIGHT = 0.075  # and by how well they agree with the evidence, for each item
TRUST = 0.3  # the evidence's weight in the result, for each unit of the odds that it is right
ODDS_BOUNDS = (0.01, 20.0)


def run(points: Array, evidence: Array) -> Reranking:
    n, evidence = len(points), _standardised(evidence)
    counts = np.unique(np.round(SHARES * n).astype(int).clip(2, n - 2))
    graph, ridge = matched_graph(points), LinearRidge(points)

    scores = _standardised(points @ ridge.directions(evidence[:, None])).repeat(len(counts), axis=1)
    labels = _labels(scores, counts)
    misfits = [1 - _correlations(labels, scores)]
    for _ in range(ROUNDS):
        fitted = points @ ridge.directions(labels + ANCHOR * evidence[:, None])
        scores = _standardised(diffused(graph, fitted))
        labels = _labels(scores, counts)
        misfits.append(1 - _correlations(labels, scores))

    agreement = _correlations(labels, evidence[:, None]).clip(0, 0.99)
    merit = -FIT_WEIGHT * misfits[-1] - AGREEMENT_WEIGHT * n * np.log1p(-(agreement**2))
    weights = np.exp(merit - merit.max())
    weights /= weights.sum()
    final = scores @ weights + TRUST * (_odds(agreement, evidence, counts) @ weights) * evidence
    return _report(final, counts[weights.argmax()], np.array(misfits) @ weights)


def _labels(scores: Array, counts: Array) -> Array:
    """Soft labels that take the best `counts` of each column as positive, and the rest as negative."""
    ranked, columns = np.sort(scores, axis=0), np.arange(len(counts))
    cuts = (ranked[-counts, columns] + ranked[-counts - 1, columns]) / 2
    return _standardised(np.tanh((scores - cuts) / SOFTNESS))


def _odds(agreement: Array, evidence: Array, counts: Array) -> Array:
    """The variance that evidence and labels share, over the rest. It is large only for a good list."""
    in_given_order = _standardised(np.arange(len(evidence))[:, None] < counts)
    shared = divide(agreement, _correlations(in_given_order, evidence[:, None])).clip(0, 1) ** 2
    least, most = ODDS_BOUNDS
    return least + shared / (1 - shared + 1 / most)


def _report(scores: Array, count: int, costs: Array) -> Reranking:
    """The labels before and after, under the likeliest guess: that `count` items are relevant."""
    n, chosen = len(scores), np.argsort(-scores, kind="stable")[:count]
    positives, negatives = np.arange(count), np.arange(max(count, n - count), n)
    dropped = np.concatenate([np.setdiff1d(positives, chosen), np.intersect1d(negatives, chosen)])
    return Reranking(scores, positives, negatives, dropped, np.setdiff1d(chosen, positives), costs)


def _standardised(columns: Array) -> Array:
    """Mean zero and deviation one. A column that varies only by rounding stays near zero."""
    return (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-3)


def _correlations(first: Array, second: Array) -> Array:
    """Of standardised columns."""
    return (first * second).mean(axis=0)


RERANKER = Reranker(
    "Diffusion", "Estimates how much of the list is relevant, corrects its labels and diffuses them.", run
)
