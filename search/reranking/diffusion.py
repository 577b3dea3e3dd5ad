"""The default method."""

import numpy as np

from graph_ssl import lgc
from graph_ssl.arrays import Array
from graph_ssl.kernel import KernelRidge, cosine_kernel
from search.reranking.contract import Reranker, Reranking
from search.reranking.graph import matched_graph


def run(points: Array, evidence: Array) -> Reranking:
    n = len(points)
    positives = np.arange(max(1, n // 5))
    negatives = n - len(positives) + positives
    anchors = np.arange(0, n, 1 + n // 1500)
    across = cosine_kernel(points @ points[anchors].T, 1.5)
    ridge, graph = KernelRidge(across[anchors], 3.0), matched_graph(points)
    targets, costs = evidence, []
    for _ in range(3):
        scores = lgc(graph, across @ ridge.weights(targets[anchors]), 0.5, "random_walk", tol=1e-4)
        costs.append(np.mean((scores - targets) ** 2))
        chosen = np.argsort(-scores, kind="stable")[: len(positives)]
        targets = np.isin(np.arange(n), chosen) - 0.2 + 0.1 * evidence
    dropped = np.r_[np.setdiff1d(positives, chosen), np.intersect1d(negatives, chosen)]
    added = np.setdiff1d(chosen, positives)
    return Reranking(scores, positives, negatives, dropped, added, np.array(costs))


RERANKER = Reranker("Diffusion", "Diagnoses the noisy labels, and diffuses them over the graph.", run)
