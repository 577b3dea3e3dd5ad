"""What is known of the classes before any answer."""

from dataclasses import dataclass

import numpy as np

from graph_ssl.arrays import Array, row_blocks
from labeling.learning.sampling import thinned
from labeling.learning.space import Space, smoothed

PEAK_SHARE = 0.15  # of a class of average size


@dataclass(frozen=True)
class Scores:
    columns: Array  # the classes that have such a score
    values: Array  # (n, len(columns))


@dataclass(frozen=True)
class Hints:
    vectors: Array | None = None  # (c, d) unit text embeddings of views[view]; zero where a class has none
    view: int = 0
    scores: Array | None = None  # (n, c) log-odds from detectors; a NaN column where a class has none

    def texts(self, space: Space) -> Scores:
        """Each item's cosine with each text, smoothed over the graph."""
        if self.vectors is None or not self.vectors.any():
            return _none(space)
        view, columns = space.views[self.view], np.flatnonzero(self.vectors.any(axis=1))
        is_held, texts = view.holds(space.items), self.vectors[columns].astype(np.float32).T
        if not len(held := space.items[is_held]):
            return _none(space)
        cosines = np.empty((len(space), len(columns)), np.float32)
        cosines[is_held] = np.vstack(
            [view.vectors(held[b]) @ texts for b in row_blocks(len(held), len(texts))]
        )
        cosines[~is_held] = cosines.mean(axis=0, where=is_held[:, None])
        return Scores(columns, smoothed(space.walk, cosines))

    def detectors(self, space: Space) -> Scores:
        if self.scores is None:
            return _none(space)
        columns = np.flatnonzero(~np.isnan(self.scores).all(axis=0))
        return Scores(columns, np.nan_to_num(self.scores[:, columns]).clip(-20, 20).astype(np.float32))


def _none(space: Space) -> Scores:
    return Scores(np.empty(0, np.intp), np.empty((len(space), 0), np.float32))


def peaks(scores: Array, share: float | None = None) -> Array:
    """The mean of each column's highest scores, which unlike its mean hardly depends on the class's size."""
    scores = thinned(scores)
    top = min(len(scores), max(3, int(len(scores) * (share or PEAK_SHARE / scores.shape[1]))))
    return np.partition(scores.T, -top, axis=1)[:, -top:].mean(axis=1)
