"""Turning a query and marks into pages and rankings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from graph_ssl import lgc
from graph_ssl.arrays import Array
from graph_ssl.kernel import cosine_kernel
from index.neighbours import Neighbours
from search.inputs import Evidence, View, no_items
from search.round import GRAPHS, Method, Round
from search.space import Space


def _propagate(state: Round, items: Array, points: Array) -> Array:
    scores = state.score(items, points)
    top = np.argsort(-scores)[:500]
    if len(top) > 1:
        scores[top] = lgc(state.graph(points[top]), scores[top], 0.5, "random_walk")
    return scores


def _mean(rows: Array) -> Array:
    return rows.sum(axis=0) / max(len(rows), 1)


METHODS = {
    "lgc": Method("LGC", "A model of the marks, smoothed over a graph of the candidates.", _propagate),
    "mean": Method(
        "Mean",
        "Nearest to the mean of the relevant items.",
        lambda r, _, x: x @ (r.words + _mean(r.positives)),
    ),
}


@dataclass(frozen=True)
class Map:
    items: Array
    xy: Array
    scores: Array
    edges: Array


class Ranker:
    def __init__(
        self, views: Sequence[View], method: str = "lgc", graph: str = "b-matching", seed: int = 0
    ) -> None:
        if method not in METHODS or graph not in GRAPHS:
            raise ValueError(f"unknown method or graph: {method!r}, {graph!r}")
        self._space = Space(views, np.full(len(views), 1 / len(views)))
        self._method, self._graph, self._seed = METHODS[method], graph, seed

    def page(self, evidence: Evidence, count: int) -> tuple[Array, Array]:
        return self.ranking(evidence, count)

    def ranking(self, evidence: Evidence, count: int) -> tuple[Array, Array]:
        state = Round(self._space, evidence, self._graph)
        if not len(state.positives) and not state.words.any():
            point = np.zeros_like(state.words)[None]
            items = self._space.nearest(point, len(self._space.views[0].neighbours), evidence)
            items = np.random.default_rng(self._seed).permutation(items)[:count]
            return items, np.zeros(len(items))
        items = self._space.nearest(state.query_points(), count + 400, evidence)
        scores = self._method.score(state, items, self._space.points(items))
        order = np.argsort(-scores, kind="stable")[:count]
        return items[order], scores[order]

    def explain(self, evidence: Evidence, item: int) -> tuple[Array, Array]:
        state = Round(self._space, evidence, self._graph)
        cosines = state.known @ self._space.points(np.array([item]))[0]
        pulls = (cosine_kernel(cosines, 1.5) * state.weights)[: len(state.relevant)]
        order = np.argsort(-pulls)[: np.count_nonzero(pulls > 0)]
        return state.relevant[order], pulls[order]

    def map(self, evidence: Evidence, limit: int = 300) -> Map:
        state = Round(self._space, evidence, self._graph)
        items = np.concatenate([state.relevant, state.irrelevant, self.ranking(evidence, limit)[0]])[:limit]
        points = self._space.points(items)
        xy = np.zeros((len(items), 2))
        axes = np.linalg.svd(points - _mean(points), full_matrices=False)[0][:, :2]
        xy[:, : axes.shape[1]] = (axes + 1) / 2
        edges = np.argwhere(np.triu(state.graph(points).toarray()))
        return Map(items, xy, _propagate(state, items, points), edges)

    def doubtful(self, evidence: Evidence) -> Array:
        state = Round(self._space, evidence, self._graph)
        items = np.concatenate([state.relevant, state.irrelevant])
        scores = state.score(items, self._space.points(items))
        return items[(scores > 0.5) != np.isin(items, state.relevant)]

    def rest(self, evidence: Evidence) -> tuple[Array, Array]:
        if not len(evidence.relevant):
            return no_items(), np.empty(0)
        items, scores = self.ranking(replace(evidence, shown=no_items()), 2000)
        return items[scores > 0.5], scores[scores > 0.5]

    def weights(self, evidence: Evidence) -> list[float]:
        return self._space.weights.tolist()


def stacks(neighbours: Neighbours, items: Array, adjacent: Sequence[tuple[int, int]] = ()) -> list[list[int]]:
    vectors = neighbours.vectors(np.asarray(items, np.int64))
    pairs = {frozenset(pair) for pair in adjacent}
    groups: list[list[int]] = []
    for i, row in enumerate(vectors @ vectors.T):
        for group in groups:
            if any(row[j] > (0.8 if {items[i], items[j]} in pairs else 0.97) for j in group):
                group.append(i)
                break
        else:
            groups.append([i])
    return [[int(items[i]) for i in group] for group in groups]
