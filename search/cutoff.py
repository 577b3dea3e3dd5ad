"""Where the relevant items end."""

from graph_ssl.arrays import Array
from search.round import Round


def cutoff(state: Round, scores: Array) -> float:
    return 0.5
