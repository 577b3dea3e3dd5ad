"""Reranking by graph transduction via alternating minimisation."""

from graph_ssl import gtam
from graph_ssl.arrays import Array
from search.methods.contract import Method
from search.neighbourhood import Neighbourhood
from search.round import Round
from search.space import Batch

ALPHA = 0.9
ADDITIONS = 20  # run to the end it drifts, because a search's classes are so unequal


def score(state: Round, candidates: Batch) -> Array:
    around = Neighbourhood(state, candidates)
    return around.reranked(lambda W, Y: gtam(W, Y, alpha=ALPHA, max_additions=ADDITIONS).scores)


METHOD = Method(
    "GTAM", "Spreads the marks over the graph, adding the surest candidates to them one by one.", score
)
