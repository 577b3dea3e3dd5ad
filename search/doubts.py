"""Which marks look mistaken."""

import numpy as np

from graph_ssl import ldst
from graph_ssl.arrays import Array
from search.inputs import no_items
from search.neighbourhood import Neighbourhood
from search.round import Round
from search.space import Batch

ALPHA = 0.9
DOUBT = 0.4
SUSPECTS = 5


def doubtful_marks(state: Round, candidates: Batch) -> Array:
    """The marks that LDST would remove and that the model doubts too, most doubtful first.

    LDST removes a mark in every round, even if all are right, so it needs the second opinion.
    """
    doubts = state.model.doubts
    if not (doubts > DOUBT).any():
        return no_items()
    around = Neighbourhood(state, candidates, most_lessons=len(doubts))
    labels = around.labels()
    if not labels.any(axis=0).all():
        return no_items()
    removed = ldst(around.graph, labels, alpha=ALPHA, rounds=1 + len(doubts) // SUSPECTS).removed
    suspects = np.flatnonzero(
        np.isin(state.lessons.batch.items, around.nodes.items[removed.reshape(-1, 2)[:, 0].astype(int)])
        & (doubts > DOUBT)
    )
    return state.lessons.batch.items[suspects[np.argsort(-doubts[suspects])]]
