"""Yes-or-no questions about the items: a logistic model for each, which starts from prior log-odds."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from graph_ssl.arrays import Array
from labeling.learning.sampling import spread_rows, thinned, weighted_sample
from labeling.verdicts import NO, YES

# How far, as prior deviations, the answers may move a class: along the points, in level, and in how much of
# its prior holds. The last two also have a part that all classes share.
DIRECTION, LEVEL, SLOPE, SHARED_LEVEL, SHARED_SLOPE = 5.5, 0.8, 0.2, 1.0, 0.2
ITERATIONS = 60
FOLDS = 4
MOST = 4000  # answered items that a model is fitted to
BACKGROUND, BALLAST = 600, 4  # random items that stand in for counterexamples, and their weight an example


def learnt_odds(points: Array, prior: Array, rows: Array, verdicts: Array) -> Array:
    """All items' log-odds, given `verdicts` on `rows`."""
    if not verdicts.any():
        return prior.copy()
    return _fitted(points, prior, rows, verdicts)(points, prior)


def held_out_odds(points: Array, prior: Array, rows: Array, verdicts: Array) -> Array:
    """The log-odds of `rows`, each from a model that did not see its verdicts."""
    odds, folds = prior[rows], np.random.default_rng(0).permutation(len(rows)) % FOLDS
    for held in folds == np.arange(FOLDS)[:, None]:
        odds[held] = _fitted(points, prior, rows[~held], verdicts[~held])(points[rows[held]], odds[held])
    return odds


def _fitted(points: Array, prior: Array, rows: Array, verdicts: Array) -> Callable[[Array, Array], Array]:
    """The likeliest model, as a function from some items' points and priors to their log-odds."""
    from scipy.optimize import minimize  # slow to import

    middle = thinned(prior).mean(axis=0)  # around which a class's slope turns
    rows, targets, weights = _examples(prior, rows, verdicts)
    points, prior = points[rows], prior[rows]
    claims = prior - middle
    shape = points.shape[1] + 4, prior.shape[1]
    # A shared part is the scaled sum of a row of parameters. A few classes must not speak for all.
    share = float(verdicts.any(axis=0).mean() / np.sqrt(shape[1]))

    def odds(parameters: Array, points: Array, prior: Array) -> Array:
        level, slope, shared_level, shared_slope = parameters[-4:]
        slope = SLOPE * slope + SHARED_SLOPE * share * shared_slope.sum()
        result = points @ (DIRECTION * parameters[:-4])
        result += (1 + slope) * prior
        result += LEVEL * level + SHARED_LEVEL * share * shared_level.sum() - slope * middle
        return result

    def loss(flat: Array) -> tuple[float, Array]:
        found = odds(flat.reshape(shape).astype(np.float32), points, prior)
        softplus = found.clip(0) + np.log1p(np.exp(-abs(found).clip(max=30)))
        misfits, errors = softplus - targets * found, weights * (-np.expm1(-softplus) - targets)
        levels, slopes = errors.sum(axis=0), (errors * claims).sum(axis=0)
        shared = np.outer(
            [SHARED_LEVEL * levels.sum(), SHARED_SLOPE * slopes.sum()], np.full(shape[1], share)
        )
        gradient = np.vstack([DIRECTION * (points.T @ errors), LEVEL * levels, SLOPE * slopes, shared])
        return (weights * misfits).sum(dtype=float) + flat @ flat / 2, gradient.ravel() + flat

    options = {"maxiter": ITERATIONS, "ftol": 1e-5, "maxcor": 6}
    best = minimize(loss, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options=options).x
    return lambda points, prior: odds(best.reshape(shape).astype(np.float32), points, prior)


def _examples(prior: Array, rows: Array, verdicts: Array) -> tuple[Array, Array, Array]:
    """Rows to fit, and for each class their targets and weights.

    A class that has been given examples and hardly any counterexamples would spread over everything. So
    random items, which keep their prior chances, stand in for what is missing.
    """
    drawn, counts = _sample(verdicts)
    rows, verdicts, counts = rows[drawn], verdicts[drawn], counts[:, None]
    volunteered = (verdicts == YES) & ~verdicts.all(axis=1, keepdims=True)
    lack = (counts * (volunteered - BALLAST * (verdicts == NO))).sum(axis=0).clip(0)
    others = spread_rows(len(prior), BACKGROUND if lack.any() else 0)
    targets = np.vstack([verdicts == YES, expit(prior[others])], dtype=np.float32)
    ballast = np.tile(BALLAST * lack / max(1, len(others)), (len(others), 1))
    return np.append(rows, others), targets, np.vstack([counts * abs(verdicts), ballast], dtype=np.float32)


def _sample(verdicts: Array) -> tuple[Array, Array]:
    """Of very many answers, above all those with a rare verdict, and weights that undo that preference."""
    sides = [(verdicts == side).astype(np.float32) for side in (YES, NO)]
    rarity = sum(side @ (1 / (side.sum(axis=0) + 1)) for side in sides)
    drawn, stands_for = weighted_sample(np.sqrt(rarity + 1e-9), MOST)
    return drawn, (stands_for * len(drawn) / max(1, stands_for.sum())).astype(np.float32)
