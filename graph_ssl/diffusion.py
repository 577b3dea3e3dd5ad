"""The linear operator behind LGC, GTAM and LDST."""

import math

import numpy as np

from graph_ssl.arrays import Array, Graph, check_choice, divide, edge_rows

ALPHA = 0.95
TOLERANCE = 1e-10


class Diffusion:
    """P = (1 - alpha)(I - alpha S)^-1, applied with sparse products alone.

    S is D^-1/2 W D^-1/2 ("symmetric") or D^-1 W ("random_walk"). Either way its eigenvalues lie in
    [-1, 1], which is all that Chebyshev's iteration needs to know. Unlike conjugate gradients it takes
    no inner products, so nodes with tiny weights are not neglected.
    """

    def __init__(self, W: Graph, alpha: float, normalization: str = "symmetric") -> None:
        check_choice(normalization, "normalization", ("symmetric", "random_walk"))
        if not 0 <= alpha < 1:
            raise ValueError(f"alpha must be at least 0 and below 1; got {alpha!r}")
        self.alpha = alpha
        self.degrees = W.sum(axis=1)
        self.step = W.copy()  # alpha S
        rows = edge_rows(W)
        if normalization == "symmetric":
            scale = divide(1.0, np.sqrt(self.degrees))
            self.step.data = alpha * (W.data * scale[rows] * scale[W.indices])
        else:
            self.step.data = alpha * (W.data / self.degrees[rows])

    def __call__(self, Y: Array, tol: float = TOLERANCE) -> Array:
        """P Y to a relative error of `tol`, for Y of shape (n,) or (n, c), in Y's precision."""
        if not 0 < tol < 1:
            raise ValueError(f"tol must lie between 0 and 1; got {tol!r}")
        alpha, step = float(self.alpha), self.step.astype(Y.dtype, copy=False)
        error_ratio = alpha / (1 + math.sqrt(1 - alpha**2))
        source = (1 - alpha) * Y
        previous, current, momentum = np.zeros_like(source), source, 2.0
        for _ in range(math.ceil(math.log(tol / 2, error_ratio)) if error_ratio else 0):
            momentum = 1 / (1 - momentum * alpha**2 / 4)
            following = step @ current
            following += source
            following -= previous
            following *= momentum
            following += previous
            previous, current = current, following
        return current

    def column(self, node: int) -> Array:
        """How a label on one node spreads."""
        return self(np.eye(1, len(self.degrees), node)[0])

    def cost(self, Z: Array, F: Array) -> float:
        """LGC's cost 1/2 tr(F'LF) + mu/2 |F - Z|^2 at its minimum F = P Z, where mu = 1/alpha - 1."""
        if self.alpha == 0:
            raise ValueError("alpha must be above 0 for labels to be added or removed")
        return (1 / self.alpha - 1) / 2 * float(np.einsum("ij,ij->", Z, Z - F))
