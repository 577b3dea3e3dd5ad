"""LGC, GRF, GTAM and LDST as scikit-learn classifiers.

They are dataclasses because scikit-learn reads an estimator's parameters from its own `__init__`, and a
generated one saves each class from repeating the graph's.
"""

from dataclasses import dataclass

import numpy as np

from graph_ssl.alternating import gtam, ldst
from graph_ssl.arrays import Array, Graph, is_labelled
from graph_ssl.base_estimator import GraphClassifier
from graph_ssl.diffusion import ALPHA
from graph_ssl.labels import Priors, normalize_labels
from graph_ssl.propagation import grf, lgc
from graph_ssl.transduction import Transduction


@dataclass(kw_only=True, repr=False, eq=False)
class LGC(GraphClassifier):
    """Local and global consistency: see `lgc`, and `GraphClassifier` for the graph and the attributes.

    With `priors`, the labels are first degree-normalised by `normalize_labels`.

    >>> X = [[0], [1], [2], [10], [11], [12]]
    >>> LGC().fit(X, ["low", -1, -1, -1, -1, "high"]).predict([[3], [9]]).tolist()
    ['low', 'high']
    """

    alpha: float = ALPHA
    priors: Priors | None = None

    def _spread(self, W: Graph, Y: Array) -> Array:
        return lgc(W, Y if self.priors is None else normalize_labels(W, Y, self.priors), self.alpha)


@dataclass(kw_only=True, repr=False, eq=False)
class GRF(GraphClassifier):
    """Gaussian random field: see `grf`, and `GraphClassifier` for the graph and the attributes.

    >>> GRF().fit([[0], [1], [10], [11]], [0, -1, -1, 1]).transduction_.tolist()
    [0, 0, 1, 1]
    """

    class_mass: bool = True

    def _spread(self, W: Graph, Y: Array) -> Array:
        return grf(W, Y, class_mass=self.class_mass)


@dataclass(kw_only=True, repr=False, eq=False)
class _Alternating(GraphClassifier):
    alpha: float = ALPHA
    priors: Priors | None = None
    max_additions: int | None = None

    def _record(self, result: Transduction, settled: Array) -> Array:
        """Keep the history, and return the scores with the `settled` nodes' labels in place of theirs."""
        self.labels_, self.costs_ = result.labels, result.costs
        self.added_, self.removed_ = result.added, result.removed
        return np.where(settled[:, None], result.labels, result.scores)


@dataclass(kw_only=True, repr=False, eq=False)
class GTAM(_Alternating):
    """Graph transduction by alternating minimisation: see `gtam`, and `GraphClassifier` for the rest.

    `labels_`, `added_`, `removed_` and `costs_` are the fields of `Transduction`, with each class as its
    place in `classes_`.

    >>> GTAM().fit([[0], [1], [10], [11]], [0, -1, -1, 1]).transduction_.tolist()
    [0, 0, 1, 1]
    """

    method: str = "batched"

    def _spread(self, W: Graph, Y: Array) -> Array:
        result = gtam(W, Y, self.alpha, self.priors, self.max_additions, method=self.method)
        # The published answer is the final labels. In batches, the last spread may still correct them.
        return self._record(result, is_labelled(result.labels if self.method == "published" else Y))


@dataclass(kw_only=True, repr=False, eq=False)
class LDST(_Alternating):
    """Label diagnosis through self tuning: see `ldst`, and `GTAM` for the attributes.

    >>> X = [[0], [1], [2], [3], [4], [50], [51], [52], [53], [54]]
    >>> LDST(n_neighbors=4).fit(X, [0, 0, 1, 0, 0, 1, 1, 1, 1, 1]).removed_.tolist()
    [[2, 1]]
    """

    rounds: int | None = None
    rule: str = "vote"

    def _spread(self, W: Graph, Y: Array) -> Array:
        result = ldst(
            W, Y, self.alpha, self.rounds, self.rule, priors=self.priors, max_additions=self.max_additions
        )
        kept = is_labelled(Y) & is_labelled(result.labels)
        return self._record(result, kept if self.rule == "vote" else is_labelled(result.labels))
