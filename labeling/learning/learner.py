"""From hints and answers to beliefs."""

import numpy as np
from scipy.special import expit, softmax

from labeling.learning.beliefs import Beliefs
from labeling.learning.hints import Hints
from labeling.learning.space import Space
from labeling.verdicts import NO, YES, Answers


class Learner:
    def __init__(self, space: Space, class_count: int, hints: Hints, multi: bool) -> None:
        self._space, self._multi = space, multi
        self._prior = np.zeros((len(space.items), class_count), np.float32)
        if hints.vectors is not None and class_count:
            scores = hints.vectors @ space.views[hints.view].vectors(space.items).T
            scores = (scores.T - scores.mean(axis=1)) / (scores.std() + 1e-9)
            self._prior += expit(3 * scores - 6) if multi else softmax(4 * scores, axis=1)
        if hints.scores is not None:
            self._prior = np.where(np.isnan(hints.scores), self._prior, expit(hints.scores))

    def fit(self, answers: Answers) -> Beliefs:
        points, prior = self._space.points, self._prior[answers.rows]
        known = points[answers.rows]
        errors = np.select([answers.verdicts == YES, answers.verdicts == NO], [1 - prior, -prior])
        weights = np.linalg.solve(known.T @ known + 0.3 * np.eye(known.shape[1]), known.T @ errors)
        scores = 8 * (self._prior + points @ weights - 0.5)
        single = not self._multi and scores.shape[1]
        chances = (softmax(scores, axis=1) if single else expit(scores)).astype(np.float32)
        outside = (chances < 0.5).all(axis=1) if self._multi else np.zeros(len(points), bool)
        return Beliefs(chances, outside, answers)
