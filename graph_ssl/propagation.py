"""Spreading fixed labels over a graph."""

import numpy as np
from scipy import sparse

from graph_ssl.arrays import Array, Matrix, as_graph, as_scores
from graph_ssl.diffusion import Diffusion


def lgc(W: Matrix, Y: Matrix, alpha: float = 0.95, normalization: str = "symmetric") -> Array:
    """Local and global consistency: F = (1 - alpha)(I - alpha S)^-1 Y."""
    W = as_graph(W)
    Y = as_scores(Y, W.shape[0])
    diffusion = Diffusion(W, alpha, normalization)
    F = diffusion(Y)
    if normalization == "random_walk":
        isolated = diffusion.degrees == 0
        F[isolated] = Y[isolated]
    return F


def grf(W: Matrix, Y: Matrix) -> Array:
    """Gaussian random field: each unlabelled node takes the weighted mean of its neighbours."""
    from scipy.sparse.csgraph import connected_components
    from scipy.sparse.linalg import splu

    W = as_graph(W)
    F = as_scores(Y, W.shape[0])
    labelled = F.any(axis=1)
    _, component = connected_components(W)
    free = np.isin(component, component[labelled]) & ~labelled
    laplacian = sparse.diags_array(W.sum(axis=1)) - W
    F[free] = splu(laplacian[free][:, free].tocsc()).solve(W[free] @ F)
    return F
