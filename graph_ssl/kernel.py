"""Kernel ridge regression on unit vectors."""

import numpy as np

from graph_ssl.arrays import Array


def cosine_kernel(cosines: Array, sharpness: float) -> Array:
    """(exp(s cos) - 1) / (exp(s) - 1): one for equal vectors, zero for orthogonal ones, linear as s -> 0."""
    return (np.exp(sharpness * cosines) - 1) / float(np.expm1(sharpness))


def ridge_weights(K: Array, targets: Array, ridge: Array | float) -> Array:
    """The weights a of the fit f(x) = sum_i a_i k(x, x_i). `ridge` may differ from row to row."""
    return np.linalg.solve(K + ridge * np.eye(len(K)), targets)
