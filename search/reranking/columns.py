"""Statistics of columns, each of which holds a number for every item of a list."""

import numpy as np

from graph_ssl.arrays import Array


def standardised(columns: Array) -> Array:
    """Mean zero and deviation one. A column that varies only by rounding stays near zero."""
    return (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-3)


def correlations(first: Array, second: Array) -> Array:
    """Of each column with its counterpart, or with a single one. Zero where either is constant."""
    return (standardised(first) * standardised(second)).mean(axis=0)
