"""What the scikit-learn estimators share: reading X and y, building the graph, and predicting."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from graph_ssl.arrays import (
    Array,
    Graph,
    Matrix,
    as_graph,
    as_labels,
    check_choice,
    check_count,
    divide,
    is_labelled,
)
from graph_ssl.distances import Neighbors
from graph_ssl.graphs import b_matching, knn_graph, threshold_graph
from graph_ssl.neighbors import nearest_in, smallest
from graph_ssl.weights import default_width, edge_lengths, gaussian_kernel, llr_weights

GRAPHS = ("b_matching", "exact_b_matching", "knn", "threshold", "precomputed")
WEIGHTS = ("gaussian", "binary", "llr")


@dataclass(kw_only=True, repr=False, eq=False)
class GraphClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A semi-supervised classifier that spreads labels over a graph of its training points.

    Parameters
    ----------
    graph : "b_matching", "exact_b_matching", "knn", "threshold" or "precomputed"
        With "precomputed", X is the n x n weight matrix itself.
    n_neighbors : int
        The b or k of the graph, and the number of training points that vote in `predict`.
    radius : float
        The longest edge of the "threshold" graph.
    weights : "gaussian", "binary" or "llr"
    width : float, "local" or None
        As for `gaussian_weights`.
    metric : "euclidean" or "precomputed"
        With "precomputed", X holds distances: dense, or sparse as from `KNeighborsTransformer`.

    Attributes
    ----------
    classes_ : array of shape (c,)
    transduction_ : array of shape (n,)
        The class of each training point.
    label_distributions_ : array of shape (n, c)
        Its scores, scaled to a sum of 1.
    unreached_ : array of shape (n,)
        True where no path leads to a label. Such a point takes the scores of the nearest labelled
        point or, with precomputed input, the classes' shares of the labels.
    graph_ : sparse array of shape (n, n)
        The weights.
    """

    graph: str = "b_matching"
    n_neighbors: int = 12
    radius: float | None = None
    weights: str = "gaussian"
    width: float | str | None = None
    metric: str = "euclidean"

    @abstractmethod
    def _spread(self, W: Graph, Y: Array) -> Array:
        """The n x c scores for these weights and labels."""

    def fit(self, X: Matrix, y: Matrix) -> Self:
        """Label every row of X.

        y holds n classes, numbers or strings, with -1 (or "-1", or None) where unlabelled. For soft
        labels it is n x c instead, with a row of zeros where unlabelled.
        """
        check_choice(self.graph, "graph", GRAPHS)
        check_choice(self.weights, "weights", WEIGHTS)
        check_choice(self.metric, "metric", ("euclidean", "precomputed"))
        check_count(self.n_neighbors, "n_neighbors")
        X = self._validate(X, reset=True)
        self.classes_, Y = _encode(y, X.shape[0])
        self.X_ = None if self._is_pairwise() else X
        self.graph_ = self._build_graph(X)
        scores = self._fill_unscored(np.maximum(self._spread(self.graph_, Y), 0), Y)
        self.label_distributions_ = scores / scores.sum(axis=1, keepdims=True)
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self

    def predict_proba(self, X: Matrix) -> Array:
        """The m x c mean of the nearest training points' `label_distributions_`, Gaussian-weighted.

        With precomputed input, X is m x n: the distances, or the weights, to the training points.
        """
        check_is_fitted(self, "transduction_")
        X, known = self._validate(X, reset=False), self.label_distributions_
        if self.graph == "precomputed":
            scores = X @ known
        else:
            k = min(self.n_neighbors, len(known))
            near = smallest(Neighbors.from_matrix(X), k) if self.X_ is None else nearest_in(X, self.X_, k)
            listed = near.indices >= 0
            exponents = np.where(listed, -0.5 * np.square(near.distances / self.width_, dtype=float), -1e300)
            scores = np.einsum("mk,mkc->mc", softmax(exponents, axis=1) * listed, known[near.indices])
        scores[~scores.any(axis=1)] = known.mean(axis=0)
        return divide(scores, scores.sum(axis=1, keepdims=True))

    def predict(self, X: Matrix) -> Array:
        """The most probable class of each new point. For the training points, use `transduction_`."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._is_pairwise()
        # scikit-learn's checks would pass a dense linear kernel, which is no use as a neighbour graph.
        tags.classifier_tags.poor_score = self.graph == "precomputed"
        return tags

    def _is_pairwise(self) -> bool:
        return "precomputed" in (self.graph, self.metric)

    def _validate(self, X: Matrix, reset: bool) -> Matrix:
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=reset)
        if self._is_pairwise():
            check_non_negative(X, f"{type(self).__name__} as a precomputed matrix")
            if reset and X.shape[0] != X.shape[1]:
                raise ValueError(f"a precomputed X must be square; got shape {X.shape}")
        return sparse.csr_array(X) if sparse.issparse(X) else X

    def _build_graph(self, X: Matrix) -> Graph:
        if self.graph == "precomputed":
            return as_graph(X, "X")
        points = Neighbors.from_matrix(X) if self.metric == "precomputed" else X
        if self.graph == "threshold":
            if self.radius is None:
                raise ValueError("the threshold graph needs a radius")
            graph = threshold_graph(points, self.radius)
        elif self.graph == "knn":
            graph = knn_graph(points, self.n_neighbors)
        else:
            graph = b_matching(points, self.n_neighbors, exact=self.graph == "exact_b_matching")
        lengths = edge_lengths(points, graph)
        gaussian = gaussian_kernel(lengths, self.width)
        self.width_ = (
            default_width(lengths) if self.width is None or isinstance(self.width, str) else self.width
        )
        if self.weights == "llr":
            return llr_weights(points, graph)
        return gaussian if self.weights == "gaussian" else graph

    def _fill_unscored(self, scores: Array, Y: Array) -> Array:
        """Give scores to the points that have none, and note which of them no path reaches."""
        self.unreached_ = ~scores.any(axis=1)
        if self.unreached_.any():
            # Scores vanish some dozens of edges from a label, so far nodes copy the nearest that has any.
            scored = np.flatnonzero(~self.unreached_)
            *_, sources = dijkstra(
                self.graph_, indices=scored, unweighted=True, min_only=True, return_predecessors=True
            )
            self.unreached_ = sources < 0
            scores = scores[np.maximum(sources, 0)]
        if self.unreached_.any():
            labelled = np.flatnonzero(is_labelled(Y) & ~self.unreached_)
            if self.X_ is None:
                scores[self.unreached_] = Y.sum(axis=0)
            else:
                nearest = nearest_in(self.X_[self.unreached_], self.X_[labelled], 1).indices[:, 0]
                scores[self.unreached_] = scores[labelled[nearest]]
        return scores


def _encode(y: Matrix, n: int) -> tuple[Array, Array]:
    """The classes, and the n x c label matrix."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    y = np.asarray(y.toarray() if sparse.issparse(y) else y)
    if y.ndim == 2 and y.shape[1] > 1:
        return np.arange(y.shape[1]), as_labels(y, n)
    y = column_or_1d(y, warn=True)
    if len(y) != n:
        raise ValueError(f"X has {n} rows, but y has {len(y)} labels")
    # NumPy turns -1 into "-1" when it stands in a list of strings.
    labelled = ~np.isin(y.astype(object), np.array([-1, "-1", None], dtype=object))
    if not labelled.any():
        raise ValueError("y has no labelled point: every entry is -1")
    if (y != y).any() or (y == np.inf).any():
        raise ValueError("y contains NaN or infinity; an unlabelled point is marked with -1")
    check_classification_targets(y[labelled])
    classes, codes = np.unique(y[labelled], return_inverse=True)
    Y = np.zeros((n, len(classes)))
    Y[labelled, codes] = 1
    return classes, Y
