"""Which marks look mistaken."""

import numpy as np

from graph_ssl import ldst
from graph_ssl.arrays import Array
from search.inputs import among, no_items
from search.neighbourhood import Neighbourhood
from search.round import Round
from search.space import Batch

ALPHA = 0.9
MOST_SUSPECTS = 40
LIKELY = 0.5


def doubtful_marks(state: Round, candidates: Batch) -> Array:
    """The marks that LDST would remove and that the model doubts too, most doubtful first.

    LDST removes a mark in every round, even if all are right, so it needs the second opinion.
    """
    doubts = state.model.doubts
    doubted = state.lessons.batch.items[np.argsort(-doubts)[: np.count_nonzero(doubts > LIKELY)]]
    if not len(doubted):
        return no_items()
    around = Neighbourhood(state, candidates, most_lessons=len(doubts))
    rounds = min(1 + len(doubts) // 3, MOST_SUSPECTS)
    removed = ldst(around.graph, around.labels(), alpha=ALPHA, rounds=rounds).removed
    return doubted[among(doubted, around.nodes.items[[node for node, _ in removed]])]
