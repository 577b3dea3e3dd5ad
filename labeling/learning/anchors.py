"""A costly function of the points, computed at a few thousand of them and interpolated to the rest."""

from collections.abc import Callable

import faiss
import numpy as np
from scipy import sparse
from scipy.special import softmax

from graph_ssl.arrays import Array, Graph, row_blocks
from labeling.learning.sampling import spread_rows

LINKS = 4
SHARPNESS = 15  # how fast an anchor's say falls with its cosine


class Anchors:
    """Fits a linear trend to the anchors' values, and adds what it misses at each point's nearest few."""

    MOST = 6000
    WORTHWHILE = 2.5  # with fewer points than this to an anchor, the function is computed everywhere

    def __init__(self, points: Array, links: Graph | None = None) -> None:
        self._points, self._rows = points, spread_rows(len(points), self.MOST)
        self.links = sparse.csr_array((len(points), len(self._rows)), dtype=np.float32)
        if len(points) < self.WORTHWHILE * len(self._rows):
            return
        self._anchors = points[self._rows]
        self.links = _links(points, self._anchors) if links is None else links
        gram = self._anchors.T @ self._anchors + np.eye(points.shape[1], dtype=np.float32)
        self._trend = np.linalg.solve(gram, self._anchors.T)

    def evaluate(self, function: Callable[[Array], Array]) -> Array:
        """`function` maps some points to a row of values for each. Returns such a row for every point."""
        if not self.links.nnz:
            return function(self._points)
        values = function(self._anchors)
        slopes = self._trend @ values
        result = self.links @ (values - self._anchors @ slopes)
        for block in row_blocks(len(result), result.shape[1], 1 << 19):
            result[block] += self._points[block] @ slopes
        return result


def _links(points: Array, anchors: Array) -> Graph:
    cosines, nearest = faiss.knn(points, anchors, LINKS, faiss.METRIC_INNER_PRODUCT)
    weights, starts = softmax(SHARPNESS * cosines, axis=1), np.arange(len(points) + 1) * LINKS
    return sparse.csr_array((weights.ravel(), nearest.ravel(), starts), shape=(len(points), len(anchors)))
