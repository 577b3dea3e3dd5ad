"""What judgements do to a ranking. Items are integers, and everything else is an array."""

from search.graphs import GRAPHS
from search.inputs import Evidence, Query, View
from search.layout import Map
from search.methods import METHODS
from search.ranker import Ranker
from search.stacking import stacks

__all__ = ["GRAPHS", "METHODS", "Evidence", "Map", "Query", "Ranker", "View", "stacks"]
