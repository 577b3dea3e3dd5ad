"""Logistic regression that stays near a first guess until the labels say otherwise."""

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from graph_ssl.arrays import Array


def fit_logistic(
    scores: Array, y: Array, guess: Array, doubt: Array, importance: Array | float = 1.0
) -> tuple[Array, float]:
    """Weights w and intercept b that make `scores @ w + b` the log-odds of y.

    `guess` and `doubt` are the mean and deviation of a normal prior on (w, b). No weight falls below a
    hundredth of its guess, so that a few unlucky labels never turn a ranking upside down.
    """
    design = np.c_[scores, np.ones(len(y))]
    offset, design = design @ guess, design * doubt
    signs = np.where(y, 1.0, -1.0)

    def cost(step: Array) -> tuple[float, Array]:
        margins = signs * (offset + design @ step)
        loss = (importance * np.logaddexp(0, -margins)).sum()
        return loss + step @ step / 2, step - (importance * signs * expit(-margins)) @ design

    bounds = Bounds(np.r_[-0.99 * guess[:-1] / doubt[:-1], -np.inf], np.inf)
    step = minimize(cost, 0 * guess, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}).x
    fitted = guess + doubt * step
    return fitted[:-1], float(fitted[-1])


def calibrate(
    scores: Array, y: Array, slope: float, threshold: float = 0.0, doubt: float = 1.0
) -> tuple[float, float]:
    """Platt's slope and intercept. The first guess is slope (score - threshold), give or take `doubt`."""
    weights, intercept = fit_logistic(
        scores - threshold, y, np.array([slope, 0]), np.array([slope / 3, doubt])
    )
    return float(weights[0]), intercept - float(weights[0]) * threshold
