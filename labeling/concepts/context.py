"""Semantic diffusion of detectors' log-odds."""

import numpy as np
from scipy.special import expit

from graph_ssl.arrays import Array
from graph_ssl.semantic import STEP, diffusion_matrix, gram_matrix


def affinities(graph: Array, sample: Array, strength: float) -> Array:
    return diffusion_matrix(gram_matrix(expit(sample)), graph, STEP * strength, STEP * strength)[1]


def diffuse(scores: Array, graph: Array, sample: Array, strength: float) -> Array:
    mixing = diffusion_matrix(gram_matrix(expit(sample)), graph, STEP * strength, STEP * strength)[0]
    mean = sample.mean(axis=0)
    return ((scores - mean) @ mixing + mean).astype(np.float32)
