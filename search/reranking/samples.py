"""Triage: ranking a whole collection from noisy scores for a sample of it."""

import numpy as np

from graph_ssl.arrays import Array
from index.neighbours import CHUNK, Neighbours
from search.reranking import diffusion
from search.reranking.evidence import checked_scores, normal_scores


def triage(neighbours: Neighbours, items: Array, scores: Array) -> tuple[Array, Array]:
    """All of the collection's items and their scores, best first. An item may be scored several times."""
    shown, group = np.unique(items, return_inverse=True)
    evidence = np.bincount(group, normal_scores(checked_scores(scores, len(items))))
    order = np.argsort(-evidence)
    points = neighbours.points(shown[order])
    cleaned = diffusion.run(points, evidence[order]).scores if len(shown) >= 4 else evidence[order]
    direction = (cleaned - cleaned.mean()) @ points
    everything = neighbours.items
    chunks = np.split(everything, range(CHUNK, len(everything), CHUNK))
    found = np.concatenate([neighbours.points(chunk) @ direction for chunk in chunks])
    order = np.argsort(-found, kind="stable")
    return everything[order], found[order]
