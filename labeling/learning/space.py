"""The whole collection's geometry."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from graph_ssl import b_matching
from graph_ssl.arrays import Array, Graph
from index.neighbours import Neighbours
from index.projection import unit


@dataclass(frozen=True)
class Space:
    items: Array
    views: Sequence[Neighbours]
    points: Array
    graph: Graph

    @classmethod
    def build(cls, views: Sequence[Neighbours], items: Array, cache: Path | None = None) -> "Space":
        points = unit(np.hstack([view.points(items) for view in views]))
        return cls(items, views, points, b_matching(points, 10))
