"""What the learner makes of every item."""

from dataclasses import dataclass

import numpy as np

from graph_ssl.arrays import Array
from labeling.verdicts import YES, Answers


@dataclass(frozen=True)
class Beliefs:
    probabilities: Array
    outside: Array
    _answers: Answers

    def suggest(self, count: int, skip: Array) -> Array:
        order = np.argsort(self.probabilities.max(axis=1, initial=0), kind="stable")
        return order[~np.isin(order, skip)][:count]

    def doubts(self) -> tuple[Array, Array]:
        chances = self.probabilities[self._answers.rows]
        doubted = self._answers.rows[((self._answers.verdicts == YES) & (chances < 0.3)).any(axis=1)]
        return doubted, self.probabilities[doubted].argmax(axis=1) if len(doubted) else doubted
