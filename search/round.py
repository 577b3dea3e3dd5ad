"""What one round knows: the marks as points, the prior and the graph to use."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graph_ssl import b_matching, gaussian_weights, knn_graph
from graph_ssl.arrays import Array, Graph
from graph_ssl.kernel import cosine_kernel, ridge_weights
from index.projection import unit
from search.inputs import Evidence
from search.space import Space, aim

GRAPHS: dict[str, Callable[[Array, int], Graph]] = {"b-matching": b_matching, "knn": knn_graph}


class Round:
    def __init__(self, space: Space, evidence: Evidence, graph: str) -> None:
        self.space, self.evidence, self.graph_name = space, evidence, graph
        main = space.views[0].neighbours
        self.relevant = evidence.relevant[main.holds(evidence.relevant)]
        self.irrelevant = evidence.irrelevant[main.holds(evidence.irrelevant)]
        liked, unliked = space.examples()
        self.positives = np.vstack([space.points(self.relevant), liked])
        self.negatives = np.vstack([space.points(self.irrelevant), unliked])
        self.words = space.words()
        self.known = np.vstack([self.positives, self.negatives])
        self.targets = (np.arange(len(self.known)) < len(self.positives)).astype(np.float32)
        prior = [
            self.prior(self.relevant),
            np.zeros(len(liked)),
            self.prior(self.irrelevant),
            np.zeros(len(unliked)),
        ]
        kernel = cosine_kernel(self.known @ self.known.T, 1.5)
        self.weights = ridge_weights(kernel, self.targets - np.concatenate(prior), 0.3).astype(np.float32)

    def prior(self, items: Array) -> Array:
        view = self.space.views[0]
        if not self.words.any():
            return np.zeros(len(items))
        sample = view.neighbours.vectors(view.neighbours.sample(2000)) @ aim(view)
        z = (view.neighbours.vectors(items) @ aim(view) - sample.mean()) / (
            sample.max() - sample.mean() + 1e-9
        )
        return 0.6 * np.sign(z) * np.abs(z) ** 1.5

    def score(self, items: Array, points: Array) -> Array:
        return self.prior(items) + cosine_kernel(points @ self.known.T, 1.5) @ self.weights

    def query_points(self) -> Array:
        return unit(np.vstack([self.words + unit(self.weights @ self.known), self.positives[-2:]]))

    def graph(self, points: Array) -> Graph:
        return gaussian_weights(points, GRAPHS[self.graph_name](points, 10), 0.45)


@dataclass(frozen=True)
class Method:
    title: str
    summary: str
    score: Callable[[Round, Array, Array], Array]
