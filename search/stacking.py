"""Grouping a page's near-duplicates."""

from collections.abc import Iterable, Sequence

import numpy as np

from graph_ssl.arrays import Array
from index.neighbours import Neighbours

COPY = 0.06
SAME_SCENE = 0.4


def stacks(
    neighbours: Neighbours,
    items: Sequence[int] | Array,
    *,
    adjacent: Iterable[tuple[int, int]] = (),
    copy: float = COPY,
    same_scene: float = SAME_SCENE,
) -> list[list[int]]:
    """The items in groups, in their own order within each group and between the groups' first items.

    An item joins the first group whose leader is within `copy` of it, or one of whose members is `adjacent`
    to it (a neighbouring shot) and within `same_scene`. Both are squared distances, as shares of the
    squared distance between two typical items.
    """
    items = np.asarray(items, np.int64)
    held = neighbours.holds(items)
    vectors = neighbours.vectors(items[held])
    mean = neighbours.projection.mean
    distances = np.full((len(items), len(items)), np.inf)
    distances[np.ix_(held, held)] = (1 - vectors @ vectors.T) / (1 - mean @ mean)
    pairs = {frozenset(pair) for pair in adjacent}
    groups: list[list[int]] = []
    for new, row in enumerate(distances):
        for group in groups:
            beside = [old for old in group if pairs and frozenset(items[[old, new]].tolist()) in pairs]
            if row[group[0]] < copy or any(row[old] < same_scene for old in beside):
                group.append(new)
                break
        else:
            groups.append([new])
    return [items[group].tolist() for group in groups]
