"""GTAM and LDST: minimising LGC's cost over the labels as well as the scores."""

from dataclasses import dataclass

import numpy as np

from graph_ssl.arrays import Array, Matrix, as_graph, as_labels, divide
from graph_ssl.diffusion import Diffusion


@dataclass(frozen=True)
class Transduction:
    scores: Array
    labels: Array
    added: Array
    removed: Array
    costs: Array


def gtam(
    W: Matrix, Y: Matrix, alpha: float = 0.95, priors: Matrix = None, max_additions: int = 20
) -> Transduction:
    """Graph transduction by alternating minimisation."""
    return _alternate(W, Y, alpha, priors, max_additions, None)


def ldst(W: Matrix, Y: Matrix, alpha: float = 0.95, rounds: int = 5, rule: str = "corrected") -> Transduction:
    """Label diagnosis through self tuning."""
    return _alternate(W, Y, alpha, None, rounds, rule)


def _alternate(
    W: Matrix, Y: Matrix, alpha: float, priors: Matrix, rounds: int, rule: str | None
) -> Transduction:
    W = as_graph(W)
    Y = as_labels(Y, W.shape[0])
    P = Diffusion(W, alpha)
    priors = np.full(Y.shape[1], 1 / Y.shape[1]) if priors is None else np.asarray(priors)
    free = ~Y.any(axis=1)
    if rule == "corrected":
        own = np.zeros(len(Y))
        units = np.zeros((len(Y), (~free).sum()))
        units[~free] = np.eye(units.shape[1])
        own[~free] = np.diag(P(units)[~free])
    added, removed, costs = [], [], []
    for done in range(rounds + 1):
        Z = Y * P.degrees[:, None]
        Z = priors * divide(Z, Z.sum(axis=0))
        F = P(Z)
        costs.append((1 / alpha - 1) * np.vdot(Z, Z - F) / 2)
        if done == rounds or not free.any():
            break
        if rule:
            doubt = (
                F.max(axis=1, where=Y == 0, initial=0)[:, None] - F + own[:, None] * Z
                if rule == "corrected"
                else Z - F
            )
            i, j = np.unravel_index(np.where(Y > 0, doubt, -np.inf).argmax(), Y.shape)
            Y[i] = 0
            removed.append((i, j))
        i, j = np.unravel_index(np.where(free[:, None], F, -np.inf).argmax(), Y.shape)
        Y[i, j], free[i] = 1, False
        added.append((i, j))
    return Transduction(F, Y, np.array(added), np.array(removed), np.array(costs))
