"""Reranking by a Gaussian random field."""

from graph_ssl import grf
from graph_ssl.arrays import Array
from search.methods.contract import Method
from search.neighbourhood import Neighbourhood
from search.round import Round
from search.space import Batch


def score(state: Round, candidates: Batch) -> Array:
    return Neighbourhood(state, candidates).reranked(grf)


METHOD = Method("GRF", "Spreads the marks over the graph and never doubts one.", score)
