"""What a person has said about some items and some classes, as arrays."""

from dataclasses import dataclass

import numpy as np

YES, UNKNOWN, NO = 1, 0, -1


@dataclass(frozen=True)
class Answers:
    """In a single-label job, a row with a YES has NO everywhere else, and a row of NOs fits no class."""

    rows: np.ndarray  # (l,) distinct positions among the collection's items, rising
    verdicts: np.ndarray  # (l, classes) int8: YES, NO or UNKNOWN
