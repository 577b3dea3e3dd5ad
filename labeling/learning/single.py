"""Learning a job in which an item has one class, or none."""

from functools import cached_property, partial

import numpy as np

from labeling.learning.beliefs import Beliefs
from labeling.learning.calibration import calibrated
from labeling.learning.doubts import doubted_classes
from labeling.learning.hints import Hints
from labeling.learning.lessons import Lessons
from labeling.learning.mixture import balancing_offsets, softmax, support
from labeling.learning.outside import outside_chances, outside_prior
from labeling.learning.prior import Prior
from labeling.learning.space import Space
from labeling.learning.trust import misleads
from labeling.verdicts import NO, YES, Answers

BALANCE = 0.4
LESSON_SAY = 0.55
REPULSION = 0.5  # how far a rejected item pushes the class's centre away, where a member pulls it by one
RULED_OUT = np.float32(-80)


class SingleLabel:
    def __init__(self, space: Space, class_count: int, hints: Hints) -> None:
        texts = hints.texts(space)
        self._space = space
        self._prior = Prior.build(space, class_count, texts, hints.detectors(space))
        self._outside = outside_prior(space, class_count, texts)

    @cached_property
    def _unhinted(self) -> "SingleLabel":
        return SingleLabel(self._space, self._prior.chances.shape[1], Hints())

    def fit(self, answers: Answers) -> Beliefs:
        if misleads(self._prior.chances, answers):
            return self._unhinted.fit(answers)
        space, answered = self._space, answers.rows
        outside = outside_chances(space, self._outside, answers)
        telling = answers.verdicts.any(axis=1) & (answers.verdicts != NO).any(axis=1)
        answers = Answers(answers.rows[telling], answers.verdicts[telling])
        is_named = (answers.verdicts == YES).any(axis=1)
        refusals = RULED_OUT * (answers.verdicts == NO)
        balance = BALANCE * (0.3 + self._prior.balance)

        # The answers correct the prior, and the resulting guesses about all items then refine each other.
        lessons = Lessons.learn(space, self._prior, answers)
        members = lessons.logits + balancing_offsets(lessons.logits, balance)
        members[answers.rows] += refusals
        members = softmax(members)
        members *= 1 - outside[:, None]
        members[answers.rows[~is_named]] -= REPULSION * (answers.verdicts[~is_named] == NO)
        logits = support(space, members)
        held_out = logits[answers.rows] + LESSON_SAY * lessons.held_out
        logits += LESSON_SAY * lessons.logits
        logits += (offsets := balancing_offsets(logits, balance))
        logits[answers.rows] += refusals

        named, classes = answers.rows[is_named], answers.verdicts[is_named].argmax(axis=1)
        held_out = held_out[is_named] + offsets
        chances = calibrated(logits, self._prior.unhinted, held_out, classes)
        uncertainty = 1 - np.maximum((1 - outside) * chances.max(axis=1), outside)
        doubts = partial(doubted_classes, space, named, classes, held_out)
        return Beliefs(chances, outside > 0.5, 1 - outside, space, answered, uncertainty, doubts)
