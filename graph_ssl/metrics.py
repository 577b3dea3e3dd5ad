"""How good a ranking is. Each measure agrees with NIST's trec_eval."""

import numpy as np
from numpy.typing import ArrayLike

RELEVANT, IRRELEVANT, UNJUDGED, UNPOOLED = 1, 0, -1, -2


def average_precision(hits: ArrayLike, relevant_count: int) -> float:
    """The mean, over all `relevant_count` relevant items, of the precision at each one's rank.

    `hits` says for each rank, best first, whether its item is relevant. An item never retrieved counts 0.
    """
    ranks = np.flatnonzero(hits) + 1
    return _mean_over_relevant(np.arange(1, len(ranks) + 1) / ranks, relevant_count)


def precision_at(hits: ArrayLike, k: int) -> float:
    """The share of the first k ranks that hold a relevant item. Ranks past the end count as misses."""
    if k < 1:
        raise ValueError(f"k must be at least 1; got {k!r}")
    return float(np.count_nonzero(np.asarray(hits)[:k]) / k)


def inferred_average_precision(judgements: ArrayLike, relevant_count: int) -> float:
    """Average precision estimated from a judged sample of the pool (Yilmaz and Aslam, 2006).

    `judgements` has one code a rank, best first: 1 (`RELEVANT`), 0 (`IRRELEVANT`), -1 (`UNJUDGED`: in the
    pool but not sampled) or -2 (`UNPOOLED`: taken as irrelevant). `relevant_count` is the number of items
    judged relevant, retrieved or not.

    >>> round(inferred_average_precision([1, -1, 0, -2, 1], 2), 4)
    0.75
    """
    codes = np.asarray(judgements)
    if not np.isin(codes, (RELEVANT, IRRELEVANT, UNJUDGED, UNPOOLED)).all():
        raise ValueError("a judgement must be 1 (relevant), 0 (irrelevant), -1 (unjudged) or -2 (unpooled)")
    places = np.flatnonzero(codes == RELEVANT)
    relevant, judged, pooled = (np.cumsum(codes >= least)[places] - 1 for least in (1, 0, -1))
    share = (relevant + 1e-5) / (judged + 2e-5)  # a half where nothing above is judged
    return _mean_over_relevant((1 + pooled * share) / (places + 1), relevant_count)


def _mean_over_relevant(precisions: np.ndarray, relevant_count: int) -> float:
    if relevant_count < len(precisions):
        raise ValueError(
            f"{len(precisions)} relevant items are ranked, but relevant_count is {relevant_count}"
        )
    return float(precisions.sum() / max(relevant_count, 1))
