"""Yes-or-no questions about the items: a logistic model for each, which starts from prior log-odds."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from graph_ssl.arrays import Array
from labeling.verdicts import UNKNOWN, YES

# How far, as prior deviations, the answers may move a class: along the points, in level, and in how much of
# its prior holds. The last two also have a part that all classes share.
DIRECTION, LEVEL, SLOPE, SHARED_LEVEL, SHARED_SLOPE = 5.5, 0.8, 0.2, 1.0, 0.2
ITERATIONS = 60
FOLDS = 4


def learnt_odds(points: Array, prior: Array, rows: Array, verdicts: Array) -> Array:
    """All items' log-odds, given `verdicts` on `rows`."""
    if not verdicts.any():
        return prior.copy()
    return _fitted(points[rows], prior[rows], verdicts, prior.mean(axis=0))(points, prior)


def held_out_odds(points: Array, prior: Array, rows: Array, verdicts: Array) -> Array:
    """The log-odds of `rows`, each from a model that did not see its verdicts."""
    points, middle, prior = points[rows], prior.mean(axis=0), prior[rows]
    odds, folds = np.empty_like(prior), np.random.default_rng(0).permutation(len(rows)) % FOLDS
    for held in folds == np.arange(FOLDS)[:, None]:
        odds[held] = _fitted(points[~held], prior[~held], verdicts[~held], middle)(points[held], prior[held])
    return odds


def _fitted(points: Array, prior: Array, verdicts: Array, middle: Array) -> Callable[[Array, Array], Array]:
    """Maximises the posterior. `middle` is each class's mean prior, around which its slope turns."""
    from scipy.optimize import minimize  # slow to import

    is_judged, is_yes, claims = verdicts != UNKNOWN, verdicts == YES, prior - middle
    shape = points.shape[1] + 4, prior.shape[1]
    share = 1 / float(np.sqrt(shape[1]))  # a shared part is the scaled sum of a row of parameters

    def odds(parameters: Array, points: Array, prior: Array) -> Array:
        level, slope, shared_level, shared_slope = parameters[-4:]
        slope = SLOPE * slope + SHARED_SLOPE * share * shared_slope.sum()
        result = points @ (DIRECTION * parameters[:-4])
        result += (1 + slope) * prior
        result += LEVEL * level + SHARED_LEVEL * share * shared_level.sum() - slope * middle
        return result

    def loss(flat: Array) -> tuple[float, Array]:
        found = odds(flat.reshape(shape).astype(np.float32), points, prior)
        errors = (expit(found) - is_yes) * is_judged
        levels, slopes = errors.sum(axis=0), (errors * claims).sum(axis=0)
        shared = np.outer(
            [SHARED_LEVEL * levels.sum(), SHARED_SLOPE * slopes.sum()], np.full(shape[1], share)
        )
        gradient = np.vstack([DIRECTION * (points.T @ errors), LEVEL * levels, SLOPE * slopes, shared])
        against = np.where(is_yes, -found, found)[is_judged]
        misfit = (against.clip(0) + np.log1p(np.exp(-abs(against)))).sum(dtype=float)
        return misfit + flat @ flat / 2, gradient.ravel() + flat

    options = {"maxiter": ITERATIONS, "ftol": 1e-5, "maxcor": 6}
    best = minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options=options).x
    return lambda points, prior: odds(best.reshape(shape).astype(np.float32), points, prior)
