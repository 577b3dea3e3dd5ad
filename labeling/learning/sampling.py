"""Samples that keep a large collection's statistics cheap, and are the same every time."""

import numpy as np

from graph_ssl.arrays import Array

ENOUGH = 20_000


def spread_rows(count: int, most: int) -> Array:
    """Up to `most` of the rows 0 to count - 1, as good as random, in rising order."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))


def thinned(rows: Array, most: int = ENOUGH) -> Array:
    return rows if len(rows) <= most else rows[spread_rows(len(rows), most)]


def weighted_sample(appeal: Array, most: int, seed: int = 0) -> tuple[Array, Array]:
    """Up to `most` rows, drawn in proportion to their positive `appeal`, and how many each stands for."""
    keys = np.random.default_rng(seed).exponential(size=len(appeal)) / appeal
    order = np.argsort(keys)
    drawn, threshold = order[:most], keys[order[most]] if len(order) > most else np.inf
    return drawn, -1 / np.expm1(-appeal[drawn] * threshold)
