"""Reranking a weakly ordered list."""

import numpy as np

from graph_ssl.arrays import Array
from index.errors import WarmerError
from index.projection import unit
from search.reranking import diffusion, published
from search.reranking.contract import Reranker, Reranking
from search.reranking.evidence import checked_scores, normal_scores

RERANKERS: dict[str, Reranker] = {"diffusion": diffusion.RERANKER, "ldst": published.RERANKER}


def rerank(vectors: Array, scores: Array | None = None, method: str = "diffusion") -> Reranking:
    """New scores for n x d unit `vectors`, given best first. `scores` are the list's own, on any scale."""
    if method not in RERANKERS:
        raise WarmerError(f"There is no reranking method {method!r}. Choose from: {', '.join(RERANKERS)}.")
    n = len(vectors)
    evidence = normal_scores(-np.arange(n) if scores is None else checked_scores(scores, n))
    if n < 4:
        return Reranking(evidence)
    return RERANKERS[method].run(unit(vectors - vectors.mean(axis=0)), evidence)
