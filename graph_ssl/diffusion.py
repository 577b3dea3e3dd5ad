"""The linear operator behind LGC, GTAM and LDST."""

import math

import numpy as np

from graph_ssl.arrays import Array, Graph, check_choice, divide, edge_rows


class Diffusion:
    """P = (1 - alpha)(I - alpha S)^-1, applied with sparse products alone.

    S is D^-1/2 W D^-1/2 ("symmetric") or D^-1 W ("random_walk"). Either way its eigenvalues lie in
    [-1, 1], which is all that Chebyshev's iteration needs to know. Unlike conjugate gradients it takes
    no inner products, so a node with tiny weights is solved as accurately as any other.
    """

    def __init__(self, W: Graph, alpha: float, normalization: str = "symmetric", tol: float = 1e-10) -> None:
        check_choice(normalization, "normalization", ("symmetric", "random_walk"))
        if not 0 <= alpha < 1:
            raise ValueError(f"alpha must be at least 0 and below 1; got {alpha!r}")
        if not 0 < tol < 1:
            raise ValueError(f"tol must lie between 0 and 1; got {tol!r}")
        self.alpha = alpha
        self.degrees = W.sum(axis=1)
        self.step = W.copy()  # alpha S
        rows = edge_rows(W)
        if normalization == "symmetric":
            scale = divide(1.0, np.sqrt(self.degrees))
            self.step.data = alpha * (W.data * scale[rows] * scale[W.indices])
        else:
            self.step.data = alpha * (W.data / self.degrees[rows])
        error_ratio = alpha / (1 + math.sqrt(1 - alpha**2))
        self.iterations = math.ceil(math.log(tol / 2, error_ratio)) if alpha else 0

    def __call__(self, Y: Array) -> Array:
        """P Y, for Y of shape (n,) or (n, c)."""
        source = (1 - self.alpha) * Y
        previous, current, momentum = np.zeros_like(source), source.copy(), 2.0
        for _ in range(self.iterations):
            momentum = 1 / (1 - momentum * self.alpha**2 / 4)
            following = self.step @ current
            following += source
            following -= previous
            following *= momentum
            following += previous
            previous, current = current, following
        return current
