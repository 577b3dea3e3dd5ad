"""How much of the given order to keep: pictures alone would spoil a list that was right already."""

import numpy as np

from graph_ssl.arrays import Array, divide
from search.reranking.columns import correlations

LEAST_ODDS, MOST_ODDS = 0.01, 20.0
WHOLE_LIST = 0.15  # the evidence's weight, for each unit of the odds
HEAD = 0.009  # the same for the head of the list, at a likeness of one
HEAD_RANGE = (0.8, 1.8)  # in deviations of the evidence: the head is about the first fifth
HEAD_GUESSES = 3  # those with the fewest positives
LEAST_LIKENESS = 0.01


def kept_order(points: Array, evidence: Array, labels: Array, counts: Array, weights: Array) -> Array:
    """What each item's own evidence adds to its score. The last three have a column or entry a guess."""
    given = np.arange(len(evidence))[:, None] < counts
    agreement, utmost = (correlations(each, evidence[:, None]) for each in (labels, given))
    shared = divide(agreement, utmost).clip(0, 1) ** 2
    odds = LEAST_ODDS + shared / (1 - shared + 1 / MOST_ODDS)
    # Some words, such as "sky", name pictures that are not alike. Then pictures hardly overrule the head.
    alike = LEAST_LIKENESS + max(float(likeness(points, labels) @ weights), 0)
    head = HEAD * odds[:HEAD_GUESSES].mean() ** 1.5 / alike**2
    return WHOLE_LIST * (odds @ weights) * evidence + head * (evidence.clip(*HEAD_RANGE) - HEAD_RANGE[0])


def likeness(points: Array, labels: Array) -> Array:
    """For each column of labels from 0 to 1, the mean cosine between two different positives."""
    sums, selves = points.T @ labels.astype(points.dtype), (labels**2).sum(axis=0)
    return divide((sums**2).sum(axis=0) - selves, labels.sum(axis=0) ** 2 - selves)
