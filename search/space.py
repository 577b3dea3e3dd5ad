"""All of a search's encoders as one space of points."""

from collections.abc import Sequence

import numpy as np

from graph_ssl.arrays import Array
from index.projection import unit
from search.inputs import Evidence, View


class Space:
    """Each view's points side by side, so that an inner product is the weighted mean of their similarities."""

    def __init__(self, views: Sequence[View], weights: Array) -> None:
        self.views = views
        self.weights = weights

    def points(self, items: Array) -> Array:
        return self._join([view.neighbours.points(items) for view in self.views])

    def examples(self) -> tuple[Array, Array]:
        """The points of the query's pictures: liked, then unliked."""
        liked = [view.neighbours.projection.points(view.query.like) for view in self.views]
        unliked = [view.neighbours.projection.points(view.query.unlike) for view in self.views]
        return self._join(liked), self._join(unliked)

    def words(self) -> Array:
        """The point that the query's words aim at; zero without words."""
        aims = [view.neighbours.projection.directions(aim(view)[None]) for view in self.views]
        return self._join(aims)[0]

    def nearest(self, points: Array, count: int, evidence: Evidence) -> Array:
        """The items that may still be returned and are among the `count` nearest to one of the points."""
        ends = np.cumsum([len(view.neighbours.projection.scales) for view in self.views])
        found = [
            view.neighbours.nearest(part, count, evidence.spent, evidence.allowed).ravel()
            for view, part in zip(self.views, np.split(points, ends[:-1], axis=1), strict=True)
        ]
        items = np.unique(np.concatenate(found))
        return items[self.views[0].neighbours.holds(items)]

    def _join(self, parts: list[Array]) -> Array:
        if len(parts) == 1:
            return parts[0]
        # A view that lacks some of the examples cannot say which, so it sees none.
        parts = [
            p if len(p) == len(parts[0]) else np.zeros((len(parts[0]), p.shape[1]), p.dtype) for p in parts
        ]
        return unit(np.hstack([part * float(w) ** 0.5 for part, w in zip(parts, self.weights, strict=True)]))


def aim(view: View) -> Array:
    return view.query.text.sum(axis=0) - 0.5 * view.query.avoid.sum(axis=0)
