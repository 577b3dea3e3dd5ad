"""What judgements do to a ranking. Items are integers, and everything else is an array."""

from search.inputs import Evidence, Query, View
from search.ranker import METHODS, Map, Ranker, stacks
from search.round import GRAPHS

__all__ = ["GRAPHS", "METHODS", "Evidence", "Map", "Query", "Ranker", "View", "stacks"]
