"""Semantic diffusion: concepts that occur together lend each other their detectors' scores.

Jiang, Wang, Chang and Ngo, "Domain adaptive semantic diffusion for large scale context-based video
annotation", ICCV 2009.
"""

from typing import NamedTuple

import numpy as np

from graph_ssl.arrays import Array, Graph, Matrix, as_features, as_graph, check_count, divide, row_blocks

STEP = 0.04
ITERATIONS = 20


class Diffused(NamedTuple):
    """The n x c scores after semantic diffusion, and the c x c normalised affinities that it ended with."""

    scores: Array
    affinities: Array


def concept_graph(labels: Matrix, k: int = 6) -> Graph:
    """Join each concept to the k whose labels correlate most with its own, by Pearson's coefficient.

    `labels` is n x c, 1 where an item shows a concept and 0 elsewhere. Only positive correlations count.

    >>> concept_graph([[1, 1, 0], [1, 1, 0], [1, 0, 0], [0, 0, 1]]).toarray().round(2).tolist()
    [[0.0, 0.58, 0.0], [0.58, 0.0, 0.0], [0.0, 0.0, 0.0]]
    """
    check_count(k, "k")
    labels = _dense(labels)
    sums = labels.sum(axis=0, dtype=np.float64)
    correlations = _cosines(len(labels) * gram_matrix(labels) - np.outer(sums, sums))
    nearest = np.argsort(-correlations, axis=1, kind="stable")[:, :k]
    W = np.zeros_like(correlations)
    np.put_along_axis(W, nearest, np.take_along_axis(correlations, nearest, axis=1), axis=1)
    return as_graph(np.maximum(W, W.T))


def semantic_diffusion(
    scores: Matrix, W: Matrix, alpha: float = STEP, beta: float = STEP, iterations: int = ITERATIONS
) -> Diffused:
    """Smooth n x c detector scores over the concept graph W: DASD, or with `beta=0` plain SD.

    Each iteration moves the scores by `alpha` towards their neighbours', then adds up to `beta` to the edge
    from each concept to the one whose scores are most like its own. A concept with no edge is left alone.
    """
    scores = _dense(scores)
    mixing, affinities = diffusion_matrix(gram_matrix(scores), W, alpha, beta, iterations)
    return Diffused(scores @ mixing.astype(scores.dtype), affinities)


def diffusion_matrix(
    gram: Array, W: Matrix, alpha: float = STEP, beta: float = STEP, iterations: int = ITERATIONS
) -> tuple[Array, Array]:
    """The c x c matrix that all iterations together multiply the scores by, and the final affinities.

    Each step is linear in the scores and adapts the graph from their cosines alone. So `gram`, which is
    scores' scores, stands in for them, and no iteration's cost depends on the number of items.
    """
    check_count(iterations, "iterations", least=0)
    if not (0 <= alpha <= 1 and 0 <= beta <= 1):
        raise ValueError(f"alpha and beta must lie between 0 and 1; got {alpha!r} and {beta!r}")
    W = as_graph(W).toarray()
    if W.shape != gram.shape:
        raise ValueError(f"W must have a row for each of the {len(gram)} concepts; got shape {W.shape}")
    scale = divide(1.0, np.sqrt(W.sum(axis=1)))
    S, is_joined = W * np.outer(scale, scale), scale > 0
    mixing = np.eye(len(W))
    for _ in range(iterations):
        mixing += alpha * (mixing @ S - mixing * is_joined)
        if beta:
            C = _cosines(mixing.T @ gram @ mixing) * np.outer(is_joined, is_joined)
            C[C.max(axis=1, keepdims=True) - 1e-12 > C] = 0
            S += beta * (C + C.T) / 2
    return mixing, S


def gram_matrix(scores: Array) -> Array:
    """scores' scores, summed in double precision a block at a time."""
    blocks = (scores[rows].astype(np.float64) for rows in row_blocks(*scores.shape))
    return sum((block.T @ block for block in blocks), start=np.zeros((scores.shape[1],) * 2))


def _cosines(gram: Array) -> Array:
    """The positive cosines between different columns, given their inner products; zero for the rest."""
    lengths = np.sqrt(gram.diagonal().clip(min=0))
    cosines = divide(gram, np.outer(lengths, lengths)).clip(min=0)
    np.fill_diagonal(cosines, 0)
    return cosines


def _dense(X: Matrix) -> Array:
    X = as_features(X)
    return X if isinstance(X, np.ndarray) else X.toarray()
