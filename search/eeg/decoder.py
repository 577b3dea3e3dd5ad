"""Hierarchical discriminant component analysis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graph_ssl.arrays import Array
from search.eeg.recording import Recording
from search.eeg.trials import window_means


@dataclass(frozen=True)
class Decoder:
    weights: Array
    auc: float

    def score(self, recording: Recording, onsets: Array) -> Array:
        return np.einsum("twc,wc->t", window_means(recording, np.asarray(onsets, float)), self.weights)


def train(runs: Sequence[tuple[Recording, Array, Array]]) -> Decoder:
    from sklearn.metrics import roc_auc_score

    means = np.vstack([window_means(recording, np.asarray(onsets, float)) for recording, onsets, _ in runs])
    targets = np.concatenate([is_target for _, _, is_target in runs])
    inside = ~np.isnan(means).any(axis=(1, 2))
    means, targets = means[inside], targets[inside]
    held_out, folds = np.zeros(len(means)), np.arange(len(means)) % 5
    for fold in range(5):
        weights = _fit(means[folds != fold], targets[folds != fold])
        held_out[folds == fold] = np.einsum("twc,wc->t", means[folds == fold], weights)
    return Decoder(_fit(means, targets), float(roc_auc_score(targets, held_out)))


def _fit(means: Array, targets: Array) -> Array:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.linear_model import LogisticRegression

    model = LinearDiscriminantAnalysis("lsqr", "auto")
    spatial = np.vstack([model.fit(window, targets).coef_ for window in means.swapaxes(0, 1)])
    temporal = LogisticRegression().fit(np.einsum("twc,wc->tw", means, spatial), targets).coef_
    return temporal.T * spatial
