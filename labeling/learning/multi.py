"""Learning a job in which an item may have any number of classes."""

import numpy as np
from scipy.special import expit

from graph_ssl.arrays import Array, divide
from labeling.learning.beliefs import Beliefs
from labeling.learning.doubts import doubted_verdicts
from labeling.learning.hints import Hints, peaks
from labeling.learning.logistic import held_out_odds, learnt_odds
from labeling.learning.sampling import thinned
from labeling.learning.space import Space
from labeling.learning.trust import misleading_classes
from labeling.verdicts import UNKNOWN, Answers

# A name's log-odds rise with its fit, which is 0 for the median item and 1 for its best matches, and fall
# with how much better another name fits.
LEVEL, FIT, RIVALRY = -4.3, 6.0, 3.0
BEST_SHARE = 0.005
UNHINTED = -3.0


class MultiLabel:
    def __init__(self, space: Space, class_count: int, hints: Hints) -> None:
        self._space = space
        self._prior = np.full((len(space), class_count), UNHINTED, np.float32)
        texts, detectors = hints.texts(space), hints.detectors(space)
        if len(texts.columns):
            scores, middles = texts.values, np.median(thinned(texts.values), axis=0)
            evidence = FIT * (scores - middles) - RIVALRY * (scores.max(axis=1, keepdims=True) - scores)
            odds = LEVEL + divide(evidence, peaks(scores, BEST_SHARE) - middles)
            self._prior[:, texts.columns] = odds.clip(-12, 6)
        self._prior[:, detectors.columns] = detectors.values

    def fit(self, answers: Answers) -> Beliefs:
        space, prior = self._space, self._prior
        if (is_misled := misleading_classes(prior, answers)).any():
            prior = np.where(is_misled, np.float32(UNHINTED), prior)
        chances = expit(learnt_odds(space.smooth, prior, answers.rows, answers.verdicts))
        variances = chances * (1 - chances)
        variances[answers.rows] *= answers.verdicts == UNKNOWN

        def doubts() -> tuple[Array, Array]:
            held_out = held_out_odds(space.smooth, prior, answers.rows, answers.verdicts)
            return doubted_verdicts(space, answers, held_out)

        answered = answers.rows[answers.verdicts.all(axis=1)]
        return Beliefs(
            chances,
            chances.max(axis=1) < 0.5,
            np.ones(len(space), np.float32),
            space,
            answered,
            np.sqrt(variances.sum(axis=1)),
            doubts,
        )
