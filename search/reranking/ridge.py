"""The linear model that carries labels between pictures which are alike but not joined."""

from graph_ssl.arrays import Array
from graph_ssl.kernel import KernelRidge

RIDGE = 2.0


class LinearRidge:
    """Ridge regression on fixed points, solved among the points or their axes, whichever are fewer."""

    def __init__(self, points: Array) -> None:
        self._points = points
        self._few = len(points) <= points.shape[1]
        self._system = KernelRidge(points @ points.T if self._few else points.T @ points, RIDGE)

    def directions(self, targets: Array) -> Array:
        """For each column of targets, the w whose products with the points fit it, less its mean."""
        targets = (targets - targets.mean(axis=0)).astype(self._points.dtype)
        if self._few:
            return self._points.T @ self._system.weights(targets)
        return self._system.weights(self._points.T @ targets)
