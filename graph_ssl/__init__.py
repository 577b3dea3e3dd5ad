"""Graph-based semi-supervised learning: arrays in, arrays out."""

from graph_ssl.alternating import Transduction, gtam, ldst
from graph_ssl.graphs import b_matching, knn_graph
from graph_ssl.propagation import grf, lgc
from graph_ssl.weights import gaussian_weights

__all__ = ["Transduction", "b_matching", "gaussian_weights", "grf", "gtam", "knn_graph", "ldst", "lgc"]
