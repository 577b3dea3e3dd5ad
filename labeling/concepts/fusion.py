"""Late fusion: one score for a concept from the scores that several encoders give it."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage

from graph_ssl.arrays import Array
from labeling.adaptation.logistic import calibrate, fit_logistic
from labeling.adaptation.sampling import sample_classes
from labeling.adaptation.svm import balanced
from labeling.verdicts import UNKNOWN, YES

FUSIONS = ("unified", "logistic", "equal", "kernel")
SLOPE, THRESHOLD = 10.0, 0.4  # how a regression on 0 and 1 usually turns into log-odds
POOLED_ROWS = 100_000


def fuse(held_out: Array, verdicts: Array, fusion: str) -> tuple[Array, Array, Array]:
    """Weights (views, c) and intercepts (c,) that turn raw scores into log-odds, and each view's mean share.

    `held_out` is (views, examples, c): each example's score from a detector that was not trained on it.
    """
    is_known, labels = verdicts != UNKNOWN, verdicts == YES
    ys = [labels[rows, j] for j, rows in enumerate(is_known.T)]
    raw = [held_out[:, rows, j].T for j, rows in enumerate(is_known.T)]
    slopes = np.array(
        [[calibrate(s, y, SLOPE, THRESHOLD)[0] for s in r.T] for r, y in zip(raw, ys, strict=True)]
    )
    # On one scale, and with zero halfway between the classes, scores can be pooled across concepts.
    evidence = [
        (r - balanced(y) @ r / balanced(y).sum()) * s for r, y, s in zip(raw, ys, slopes, strict=True)
    ]
    shares = np.full(slopes.shape, 1 / len(held_out))
    if len(held_out) > 1 and fusion != "equal":
        groups = _alike(evidence)
        if fusion == "unified":
            shares[:] = _two_steps(*_pooled(evidence, ys), groups)
        else:
            shares[:] = [
                _two_steps(e, y, balanced(y) * y.mean(), groups) for e, y in zip(evidence, ys, strict=True)
            ]
    weights = shares * slopes
    weights /= weights.sum(axis=1, keepdims=True)
    lines = np.array(
        [calibrate(r @ w, y, SLOPE, THRESHOLD) for r, w, y in zip(raw, weights, ys, strict=True)]
    )
    return weights.T * lines[:, 0], lines[:, 1], shares.mean(axis=0)


def _alike(evidence: list[Array]) -> Array:
    """Number the views by group: about sqrt(views) groups, of views whose scores go together."""
    scores = np.concatenate([e[:500] for e in evidence]).T
    scores -= scores.mean(axis=1, keepdims=True)
    scores /= np.linalg.norm(scores, axis=1, keepdims=True).clip(min=1e-12)
    return cut_tree(linkage(scores, "ward"), n_clusters=round(len(scores) ** 0.5)).ravel()


def _pooled(evidence: list[Array], ys: list[Array]) -> tuple[Array, Array, Array]:
    """The rows of all concepts as one set, in which each concept's classes weigh the same."""
    chosen = [sample_classes(np.arange(len(y)), y, max(20, POOLED_ROWS // len(ys))) for y in ys]
    ys = [y[rows] for y, rows in zip(ys, chosen, strict=True)]
    scores = np.concatenate([e[rows] for e, rows in zip(evidence, chosen, strict=True)])
    return scores, np.concatenate(ys), np.concatenate([balanced(y) * y.mean() for y in ys])


def _two_steps(scores: Array, y: Array, importance: Array, groups: Array) -> Array:
    """Each view's share, from logistic regression within each group and then across the groups."""

    def shares(columns: Array) -> Array:
        count = columns.shape[1]
        guess, doubt = np.r_[np.full(count, 1 / count), 0], np.r_[np.full(count, 0.5 / count), 3]
        weights = fit_logistic(columns, y, guess, doubt, importance)[0]
        return weights / weights.sum()

    within = np.zeros((len(groups), groups.max() + 1))
    for group in range(within.shape[1]):
        within[groups == group, group] = shares(scores[:, groups == group])
    return within @ shares(scores @ within)
