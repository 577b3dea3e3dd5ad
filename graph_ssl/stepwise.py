"""GTAM and LDST as published: degree-normalised labels, changed one at a time.

The papers follow the gradient G = A Z of the cost. Since A = mu (I - P), G is mu (Z - F) with F = P Z, and
changing one label changes F by a multiple of one column of P. So no inverse is ever formed.
"""

import numpy as np

from graph_ssl.arrays import Array, is_labelled
from graph_ssl.diffusion import Diffusion
from graph_ssl.labels import label_weights
from graph_ssl.transduction import Transduction


class Stepwise:
    """Labels, with their spread kept up to date."""

    def __init__(self, diffusion: Diffusion, Y: Array, priors: Array) -> None:
        self.diffusion, self.labels, self.priors = diffusion, Y, priors
        self.weights = label_weights(diffusion.degrees)[:, None]
        self.spread = diffusion(self.weights * Y)
        self.free = ~is_labelled(Y)  # a removed label does not become free, or it could come straight back
        self.own_shares: dict[int, float] = {}  # P's diagonal, where it has been needed
        self.added: list[tuple[int, int]] = []
        self.removed: list[tuple[int, int]] = []
        self.costs = [diffusion.cost(*self._normalized())]

    def grow(self, additions: int) -> None:
        """GTAM: add labels, until there are enough or no unlabelled node is within reach."""
        for _ in range(additions):
            if not self._add(self._best_addition()):
                return
            self.costs.append(self.diffusion.cost(*self._normalized()))

    def tune(self, rounds: int, rule: str) -> None:
        """LDST: in each round remove one label and add one, both chosen from the same gradient."""
        for _ in range(rounds):
            addition = self._best_addition()
            if not self._remove(self._best_removal(rule)):
                return
            self._add(addition)
            self.costs.append(self.diffusion.cost(*self._normalized()))

    def result(self) -> Transduction:
        added, removed = (np.array(pairs, np.intp).reshape(-1, 2) for pairs in (self.added, self.removed))
        return Transduction(self._normalized()[1], self.labels, added, removed, np.array(self.costs))

    def _normalized(self) -> tuple[Array, Array]:
        """Z and F = P Z."""
        weighted = self.weights * self.labels
        scale = self.priors / weighted.sum(axis=0)
        return weighted * scale, self.spread * scale

    def _best_addition(self) -> tuple[int, int] | None:
        _, F = self._normalized()
        return _first_largest(F, self.free[:, None] & (F > 0))

    def _best_removal(self, rule: str) -> tuple[int, int] | None:
        Z, F = self._normalized()
        removable = removable_labels(self.labels)
        if rule == "published":
            return _first_largest(Z - F, removable)
        # G counts a label's support for itself, which swamps all other evidence. Take that out, and
        # compare what is left with the support for the best other class.
        for node in np.flatnonzero(removable.any(axis=1)).tolist():
            if node not in self.own_shares:
                self.own_shares[node] = self.diffusion.column(node)[node]
            F[node] -= self.own_shares[node] * Z[node]
        return _first_largest(F.max(axis=1, where=~removable, initial=0, keepdims=True) - F, removable)

    def _add(self, label: tuple[int, int] | None) -> bool:
        if label is not None:
            node, class_ = label
            self.labels[label], self.free[node] = 1, False
            self.spread[:, class_] += self.weights[node] * self.diffusion.column(node)
            self.added.append(label)
        return label is not None

    def _remove(self, label: tuple[int, int] | None) -> bool:
        if label is not None:
            classes = np.flatnonzero(self.labels[label[0]])
            self.labels[label[0]] = 0
            # Spread afresh: subtracting a heavy label's column would leave only rounding of the light ones.
            self.spread[:, classes] = self.diffusion(self.weights * self.labels[:, classes])
            self.removed.append(label)
        return label is not None


def removable_labels(Y: Array) -> Array:
    """An n x c mask of each labelled node's main class, leaving out a node that is some class's last."""
    present = Y > 0
    needed = present[:, present.sum(axis=0) == 1].any(axis=1, keepdims=True)
    return present & ~needed & (np.arange(Y.shape[1]) == Y.argmax(axis=1, keepdims=True))


def _first_largest(values: Array, allowed: Array) -> tuple[int, int] | None:
    """The (node, class) of the largest allowed value; of those equal within rounding, the first."""
    if not allowed.any():
        return None
    largest = values[allowed].max()
    return divmod(int(np.argmax(allowed & (values >= largest - 1e-9 * abs(largest)))), values.shape[1])
