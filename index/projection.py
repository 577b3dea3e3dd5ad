"""The space in which pictures are compared: centred, partly whitened and cut to its main axes."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

AXES = 256
WHITENING = 0.15  # each axis is scaled by its variance to the minus this


def unit(rows: Array) -> Array:
    """Rows scaled to length one; a zero row stays zero."""
    return rows / np.maximum(np.sqrt(np.einsum("...i,...i->...", rows, rows)), 1e-12)[..., None]


@dataclass(frozen=True)
class Projection:
    """Maps an encoder's vectors to *points*: unit rows whose inner product is their similarity."""

    mean: Array  # (d,)
    axes: Array  # (d, m), orthonormal
    scales: Array  # (m,)

    @classmethod
    def fit(cls, sample: Array) -> "Projection":
        # One more row of zeros keeps a lone picture, or many copies of it, off the origin.
        mean = sample.sum(axis=0) / np.float32(len(sample) + 1)
        variances, axes = _principal_axes(sample - mean)
        scales = (variances / variances[0] + 1e-3) ** -WHITENING
        return cls(mean, axes.astype(np.float32), scales.astype(np.float32))

    def points(self, vectors: Array) -> Array:
        return unit((vectors - self.mean) @ self.axes * self.scales)

    def directions(self, texts: Array) -> Array:
        """Points that rank pictures about as the raw inner product with each text does.

        A text lies far from every picture, so it is not centred, and it undoes the whitening.
        """
        return unit(texts @ self.axes / self.scales)


def _principal_axes(rows: Array) -> tuple[Array, Array]:
    """The largest variances, first to last, and their axes as columns."""
    if len(rows) < rows.shape[1]:
        axes, deviations, _ = np.linalg.svd(rows.T, full_matrices=False)
        variances = deviations**2
    else:
        variances, axes = np.linalg.eigh(rows.T @ rows)
        variances, axes = variances[::-1], axes[:, ::-1]
    return np.maximum(variances[:AXES], 1e-12), axes[:, :AXES]
