"""Weighs the cross-domain methods by how well each ranks new examples that it was not trained on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from graph_ssl.arrays import Array
from labeling.adaptation.methods import FIXED, Problem, Solution, solve

FOLDS = 5


class Blended(NamedTuple):
    solution: Solution
    shares: dict[str, float]  # each method's weight; they sum to 1
    held_out: Array  # the blend's cross-validated scores of the new examples


def blend(problem: Problem, names: Sequence[str]) -> Blended:
    if not len(problem.new):
        return Blended(FIXED["old_only"](problem), {"old_only": 1.0}, np.zeros(0))
    held_out = cross_validate(problem, names)
    y = problem.y[problem.new]
    errors = expit(4 * (held_out[~y][None] - held_out[y][:, None])).sum(axis=(0, 1)) / max(1, (~y).sum())
    shares = softmax(-3 * errors)
    solutions = [FIXED[name](problem) for name in names]
    mixed = Solution(*(shares @ np.array(parts) for parts in zip(*solutions, strict=True)))
    return Blended(mixed, dict(zip(names, shares.tolist(), strict=True)), held_out @ shares)


def cross_validate(problem: Problem, names: Sequence[str]) -> Array:
    """Each method's score (a column) of each new example (a row), from a fit that left the example out."""
    folds = np.argsort(np.argsort(problem.y[problem.new], kind="stable")) % FOLDS
    scores = np.zeros((len(folds), len(names)))
    for fold in np.unique(folds):
        rest, rows = replace(problem, new=problem.new[folds != fold]), problem.new[folds == fold]
        for column, name in enumerate(names):
            solution = solve(FIXED[name], rest)
            scores[folds == fold, column] = solution.scores(problem.kernel[rows], problem.old_scores[rows])
    return scores
