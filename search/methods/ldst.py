"""Reranking by label diagnosis through self tuning."""

from graph_ssl import ldst
from graph_ssl.arrays import Array
from search.methods.contract import Method
from search.neighbourhood import Neighbourhood
from search.round import Round
from search.space import Batch

ALPHA = 0.9


def score(state: Round, candidates: Batch) -> Array:
    return Neighbourhood(state, candidates).reranked(lambda W, Y: ldst(W, Y, ALPHA).scores)


METHOD = Method("LDST", "Drops the marks that the graph contradicts, then goes on as GTAM.", score)
