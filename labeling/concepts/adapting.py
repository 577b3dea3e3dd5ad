"""Adapts trained detectors to the labels of a new collection."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graph_ssl.arrays import Array
from labeling.adaptation.blending import blend
from labeling.adaptation.logistic import calibrate
from labeling.adaptation.methods import pose
from labeling.adaptation.sampling import sample_classes
from labeling.concepts.detectors import Detectors, Views, mean_kernel, stack
from labeling.concepts.training import Trained
from labeling.verdicts import UNKNOWN, YES

MAX_OLD, MAX_NEW = 1000, 1000  # examples of one concept
MARGIN = 3.0  # the log-odds that an SVM's margin usually stands for


class Adapted(NamedTuple):
    detectors: Detectors
    choices: list[dict[str, float]]
    held_out: Array  # (new examples, c) log-odds, each from detectors that were not fitted to that label


def adapt_detectors(trained: Trained, examples: Views, verdicts: Array, methods: Sequence[str]) -> Adapted:
    old, old_count = trained.detectors, len(trained.verdicts)
    everything, verdicts = stack(old.examples, examples), np.concatenate([trained.verdicts, verdicts])
    is_new = np.arange(len(verdicts)) >= old_count
    kernel = mean_kernel(everything, old.gammas, trained.shares)
    scores = np.concatenate([trained.held_out, old.scores(examples)])
    weights, bias = np.pad(old.weights, ((0, 0), (0, is_new.sum()), (0, 0))), old.bias.copy()
    choices = [{"old_only": 1.0} for _ in bias]
    for j in np.flatnonzero(verdicts[is_new].any(axis=0)):
        y, is_known = verdicts[:, j] == YES, verdicts[:, j] != UNKNOWN
        new = sample_classes(np.flatnonzero(is_known & is_new), y, MAX_NEW)
        rows = np.r_[sample_classes(np.flatnonzero(is_known & ~is_new), y, MAX_OLD), new]
        problem, _ = pose(kernel[np.ix_(rows, rows)].astype(np.float64), y[rows], is_new[rows])
        problem = replace(problem, old_scores=scores[rows, j] / MARGIN)
        solution, choices[j], held_out = blend(problem, methods)
        slope, intercept = calibrate(held_out, y[new], MARGIN)
        inherited = slope * solution.inherited / MARGIN
        weights[:, :, j] *= inherited
        weights[:, rows, j] += slope * np.outer(trained.shares, solution.weights)
        bias[j] = inherited * bias[j] + slope * solution.bias + intercept
        scores[:, j] = (
            inherited * scores[:, j]
            + slope * (kernel[:, rows] @ solution.weights + solution.bias)
            + intercept
        )
        scores[new, j] = slope * held_out + intercept
    return Adapted(Detectors(everything, old.gammas, weights, bias), choices, scores[is_new])
