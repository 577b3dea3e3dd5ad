"""Reranking by label diagnosis through self tuning."""

from graph_ssl import ldst
from graph_ssl.arrays import Array
from search.methods.contract import Method
from search.neighbourhood import Neighbourhood
from search.round import Round
from search.space import Batch

ALPHA = 0.9
LABELS_PER_SWAP = 10


def score(state: Round, candidates: Batch) -> Array:
    around = Neighbourhood(state, candidates)
    swaps = 1 + int(around.labels().sum()) // LABELS_PER_SWAP
    return around.reranked(lambda W, Y: ldst(W, Y, alpha=ALPHA, rounds=swaps).scores)


METHOD = Method("LDST", "Swaps the most doubtful marks for the surest candidates, then spreads them.", score)
