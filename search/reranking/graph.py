"""The graph of a list."""

from graph_ssl import b_matching, gaussian_weights
from graph_ssl.arrays import Array, Graph

DEGREE = 8
WIDTH = 0.45  # points are unit vectors, so one width suits every list


def matched_graph(points: Array) -> Graph:
    degree = min(DEGREE, max(2, len(points) // 6))  # a short list has small groups
    return gaussian_weights(points, b_matching(points, degree), WIDTH)
