"""The graph of a list."""

from graph_ssl import b_matching, gaussian_weights
from graph_ssl.arrays import Array, Graph

DEGREE = 10
WIDTH = 0.45


def matched_graph(points: Array) -> Graph:
    degree = min(DEGREE, max(1, len(points) // 6))
    return gaussian_weights(points, b_matching(points, degree), WIDTH)
