"""What a person has said about some items and some classes, as arrays."""

from dataclasses import dataclass

import numpy as np

YES, UNKNOWN, NO = 1, 0, -1


@dataclass(frozen=True)
class Answers:
    """In a single-label job, a row with a YES has NO everywhere else, and a row of NOs fits no class."""

    rows: np.ndarray  # (l,) distinct positions among the collection's items, rising
    verdicts: np.ndarray  # (l, classes) int8: YES, NO or UNKNOWN


def answers_among(items: np.ndarray, judged: np.ndarray, verdicts: np.ndarray) -> Answers:
    """The verdicts on the `judged` items that say something about the sorted `items`."""
    _, rows, found = np.intersect1d(items, judged, assume_unique=True, return_indices=True)
    tells = verdicts[found].any(axis=1)
    return Answers(rows[tells], verdicts[found[tells]])
