"""The model of the marks: kernel ridge regression on what the prior gets wrong."""

import numpy as np

from graph_ssl.arrays import Array
from graph_ssl.kernel import KernelRidge, cosine_kernel
from search.lessons import Lessons
from search.space import Batch

SHARPNESS = 1.5
OFFSET = 0.1  # the prior variance of a constant that is added to all scores
MARK_NOISE = 0.3
PASSED_NOISE = 3.0
SLIP_RATE = 0.05
DECISIVENESS = 8.0  # turns a score's distance from a half into log odds
ROUNDS = 2


def kernel(points: Array, others: Array) -> Array:
    return cosine_kernel(points @ others.T, SHARPNESS) + OFFSET


class Model:
    """Scores are near 1 for relevant items and near 0 for irrelevant ones."""

    def __init__(self, lessons: Lessons) -> None:
        self._points = lessons.batch.points
        noise = np.where(lessons.passed, PASSED_NOISE, MARK_NOISE)
        self._fit = KernelRidge(kernel(self._points, self._points), noise)
        # A mark that the other marks contradict may be a slip, so it counts only as far as it is believed.
        sides, self.targets = 2 * lessons.targets - 1, lessons.targets
        for _ in range(ROUNDS):
            self.held_out = self.targets - self._fit.held_out_errors(self.targets - lessons.batch.prior)
            odds = SLIP_RATE * np.exp((DECISIVENESS * sides * (0.5 - self.held_out)).clip(max=20))
            self.doubts = lessons.marked * odds / (1 + odds)
            self.targets = lessons.targets - sides * self.doubts
        self.weights = self._fit.weights(self.targets - lessons.batch.prior)

    def __call__(self, batch: Batch) -> Array:
        return batch.prior + kernel(batch.points, self._points) @ self.weights

    def pulls(self, batch: Batch) -> Array:
        """For each item and lesson, how far the item's score would fall if that lesson's target were 0."""
        return kernel(batch.points, self._points) @ self._fit.inverse * self.targets

    def covariance(self, points: Array) -> Array:
        """How unsure the model is about these points, and how far a mark on one would settle the others."""
        return kernel(points, points) - self._fit.explained(kernel(points, self._points))
