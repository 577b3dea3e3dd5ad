"""Graph-based semi-supervised learning: arrays in, arrays out.

Build a graph, weigh its edges and spread labels over it with the plain functions, or let the scikit-learn
estimators `LGC`, `GRF`, `GTAM` and `LDST` do all three. `semantic_diffusion` smooths detectors' scores over
a graph of concepts.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from graph_ssl.alternating import gtam, ldst
from graph_ssl.distances import Neighbors
from graph_ssl.exact_matching import Matching, exact_b_matching, matching_bound
from graph_ssl.graphs import b_matching, knn_graph, threshold_graph
from graph_ssl.labels import normalize_labels
from graph_ssl.neighbors import nearest_neighbors
from graph_ssl.propagation import grf, lgc
from graph_ssl.semantic import Diffused, concept_graph, semantic_diffusion
from graph_ssl.transduction import Transduction
from graph_ssl.weights import gaussian_weights, llr_weights

if TYPE_CHECKING:
    from graph_ssl.estimators import GRF, GTAM, LDST, LGC

__all__ = [
    "GRF",
    "GTAM",
    "LDST",
    "LGC",
    "Diffused",
    "Matching",
    "Neighbors",
    "Transduction",
    "b_matching",
    "concept_graph",
    "exact_b_matching",
    "gaussian_weights",
    "grf",
    "gtam",
    "knn_graph",
    "ldst",
    "lgc",
    "llr_weights",
    "matching_bound",
    "nearest_neighbors",
    "normalize_labels",
    "semantic_diffusion",
    "threshold_graph",
]


def __getattr__(name: str) -> type:
    """Load the estimators on first use: scikit-learn takes most of a second to import."""
    if name in __all__:
        return getattr(import_module("graph_ssl.estimators"), name)
    raise AttributeError(f"module 'graph_ssl' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
