"""Support vector machines on a precomputed kernel. Labels are booleans."""

import numpy as np
from scipy.optimize import Bounds, minimize
from sklearn.svm import SVC

from graph_ssl.arrays import Array


def balanced(y: Array) -> Array:
    """Weights that average 1 and give each class the same total."""
    return len(y) / 2 / np.where(y, y.sum(), (~y).sum())


def fit_svm(K: Array, y: Array, costs: Array) -> tuple[Array, float]:
    """Weights a and bias b of f(x) = sum_i a_i K(x_i, x) + b, where slack on example i costs `costs[i]`."""
    if y.all() or not y.any():  # nothing to separate: likeness to the examples is all that is known
        return np.where(y, 2.0, -2.0) / len(y), -1.0 if y.all() else 0.0
    svc = SVC(kernel="precomputed").fit(K, y, sample_weight=costs)
    weights = np.zeros(len(y))
    weights[svc.support_] = svc.dual_coef_[0]
    return weights, float(svc.intercept_[0])


def fit_correction(K: Array, y: Array, costs: Array, scores: Array) -> Array:
    """Weights a of the smallest sum_i a_i K(x_i, x) that gives `scores` a soft margin when added to them.

    Each example needs a different margin, which libsvm cannot express; but the dual has only bounds.
    """
    signs = np.where(y, 1.0, -1.0)
    Q, missing = K * np.outer(signs, signs), 1 - signs * scores

    def dual(a: Array) -> tuple[float, Array]:
        gained = Q @ a
        return a @ (gained / 2 - missing), gained - missing

    options = {"ftol": 1e-10, "gtol": 1e-4}
    result = minimize(dual, 0 * signs, jac=True, method="L-BFGS-B", bounds=Bounds(0, costs), options=options)
    return signs * result.x
