"""Class priors, and labels scaled to them."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from graph_ssl.arrays import Array, Matrix, as_graph, as_labels, check_choice

Priors: TypeAlias = str | ArrayLike
COUNT_POWERS = {"uniform": 0.0, "tempered": 0.5, "labels": 1.0}


def class_priors(Y: Array, priors: Priors) -> Array:
    """One prior a class: the given numbers, or shares that grow with a power of the label counts."""
    counts = Y.sum(axis=0)
    if not counts.all():
        raise ValueError(f"class {counts.argmin()} has no label")
    if isinstance(priors, str):
        check_choice(priors, "priors", tuple(COUNT_POWERS))
        shares = counts ** COUNT_POWERS[priors]
        return shares / shares.sum()
    shares = np.asarray(priors, dtype=np.float64)
    if shares.shape != counts.shape or not ((shares > 0) & (shares < np.inf)).all():
        raise ValueError(f"priors must be {len(counts)} positive numbers, one a class; got {priors!r}")
    return shares


def normalize_labels(W: Matrix, Y: Matrix, priors: Priors = "uniform") -> Array:
    """Degree-normalised labels, to give to `lgc` in place of Y: Z_ij = p_j Y_ij d_i / sum_k Y_kj d_k.

    W is n x n and Y is n x c. Column j sums to its prior p_j, however many labels the class has. `priors`
    is c numbers, "uniform", "labels" (the classes' shares of the labels) or "tempered" (their roots).

    >>> normalize_labels([[0, 2, 1], [2, 0, 0], [1, 0, 0]], [[1, 0], [0, 1], [1, 0]]).tolist()
    [[0.375, 0.0], [0.0, 0.5], [0.125, 0.0]]

    Wang, Jebara and Chang, "Graph transduction via alternating minimization", ICML 2008.
    """
    W = as_graph(W)
    Y = as_labels(Y, W.shape[0])
    return scale_columns(Y * label_weights(W.sum(axis=1))[:, None], class_priors(Y, priors))


def label_weights(degrees: Array) -> Array:
    """The degrees, raised above zero so that a class keeps its prior if its only label is isolated."""
    return np.where(degrees > 0, degrees, 1e-30 * (degrees.max() or 1.0))


def scale_columns(Y: Array, totals: Array) -> Array:
    return Y * (totals / Y.sum(axis=0))
