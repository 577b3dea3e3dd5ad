"""The default GTAM: a few large batches of the clearest labels, anchored to the given ones.

It departs from the published algorithm wherever that drifts. Labels weigh the same whatever their degree,
since dense regions otherwise swallow sparse ones. Every class grows in proportion to its predicted size.
The given labels keep a fixed share of the weight. And the most doubtful nodes are never labelled.
"""

import math

import numpy as np

from graph_ssl.arrays import Array
from graph_ssl.diffusion import Diffusion
from graph_ssl.labels import scale_columns
from graph_ssl.transduction import Transduction

BATCHES = 4
ADDED_SHARE = 0.7  # of the unlabelled nodes
ANCHOR = 0.3  # the share of each class's weight that is reserved for its given labels
BATCH_TOLERANCE = 1e-6  # thousands of added labels leave no node far from one, so less is enough


def grow_in_batches(
    diffusion: Diffusion, Y: Array, priors: Array, free: Array, additions: int | None
) -> Transduction:
    """Label up to `additions` of the `free` nodes."""
    additions = int(ADDED_SHARE * free.sum()) if additions is None else additions
    given = scale_columns(Y, priors)
    labels, free, scores = Y.copy(), free.copy(), diffusion(given)
    added, costs = np.empty((0, 2), dtype=np.intp), [diffusion.cost(given, scores)]
    batch_size = max(math.ceil(additions / BATCHES), Y.shape[1])  # with less, some class would fall behind
    for _ in range(BATCHES):
        nodes = _clearest(scores, free, min(batch_size, additions - len(added)))
        if nodes.size == 0:
            break
        classes = scores[nodes].argmax(axis=1)
        labels[nodes, classes], free[nodes] = 1, False
        added = np.vstack([added, np.column_stack([nodes, classes])])
        Z = ANCHOR * given + (1 - ANCHOR) * scale_columns(labels, priors)
        scores = diffusion(Z, BATCH_TOLERANCE)
        costs.append(diffusion.cost(Z, scores))
    return Transduction(scores, labels, added, np.empty((0, 2), dtype=np.intp), np.array(costs))


def margins(scores: Array) -> Array:
    """By how much each row's best score beats the next best, or zero if that is higher."""
    ranked = np.sort(np.maximum(scores, 0), axis=1)
    return ranked[:, -1] - ranked[:, :-1].max(axis=1, initial=0)


def _clearest(scores: Array, free: Array, size: int) -> Array:
    """`size` free nodes: from those that each class wins, the same fraction with the widest margins."""
    margin = margins(scores)
    nodes = np.flatnonzero(free & (margin > 0))
    classes = scores[nodes].argmax(axis=1)
    order = np.lexsort((-margin[nodes], classes))
    nodes, classes = nodes[order], classes[order]
    quantiles = (ranks_within(classes) + 0.5) / np.bincount(classes)[classes]
    return nodes[np.argsort(quantiles, kind="stable")[:size]]


def ranks_within(classes: Array) -> Array:
    """For sorted class numbers, each entry's place within its class."""
    return np.arange(len(classes)) - np.searchsorted(classes, classes)
