"""Undirected edge lists, the form in which graphs are put together."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graph_ssl.arrays import Array, Graph
from graph_ssl.distances import Neighbors


class Edges(NamedTuple):
    """Edge e joins node low[e] to the higher-numbered node high[e]."""

    low: Array
    high: Array
    lengths: Array

    @classmethod
    def between(cls, rows: Array, cols: Array, lengths: Array) -> "Edges":
        """The distinct edges among pairs that may repeat and point either way."""
        edges = cls(np.minimum(rows, cols), np.maximum(rows, cols), lengths)
        keys = edges.keys()
        order = np.argsort(keys)
        keys = keys[order]
        is_new = np.ones(len(keys), dtype=bool)
        is_new[1:] = keys[1:] != keys[:-1]
        return edges.take(order[is_new])

    @classmethod
    def listed_in(cls, lists: Neighbors) -> "Edges":
        """An edge from each point to each neighbour at a finite distance."""
        listed = np.isfinite(lists.distances)
        rows = np.repeat(np.arange(len(listed), dtype=np.int32), listed.sum(axis=1))
        return cls.between(rows, lists.indices[listed], lists.distances[listed])

    @classmethod
    def join(cls, *parts: "Edges") -> "Edges":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def size(self) -> int:
        return len(self.lengths)

    def keys(self) -> Array:
        """One integer for each pair of nodes."""
        return self.low.astype(np.int64) << 32 | self.high

    def take(self, chosen: Array | slice) -> "Edges":
        return Edges(self.low[chosen], self.high[chosen], self.lengths[chosen])

    def without(self, other: "Edges") -> "Edges":
        return self.take(~np.isin(self.keys(), other.keys(), assume_unique=True))

    def degrees(self, n: int) -> Array:
        return np.bincount(self.low, minlength=n) + np.bincount(self.high, minlength=n)

    def surcharges(self, prices: Array) -> Array:
        """Each length less the prices of its two ends: the reduced cost of linear programming."""
        return self.lengths - prices.take(self.low) - prices.take(self.high)

    def adjacency(self, n: int) -> Graph:
        """The symmetric n x n matrix with a one for each edge."""
        rows = np.concatenate([self.high, self.low], dtype=np.int32)
        cols = np.concatenate([self.low, self.high], dtype=np.int32)
        return sparse.csr_array((np.ones(len(rows)), (rows, cols)), shape=(n, n))
