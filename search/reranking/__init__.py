"""Better orders from noisy ones, with no marks: a weakly ordered list, or noisy scores for a sample."""

from search.reranking.contract import Reranking
from search.reranking.lists import RERANKERS, rerank
from search.reranking.samples import triage

__all__ = ["RERANKERS", "Reranking", "rerank", "triage"]
