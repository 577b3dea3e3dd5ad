"""What a round learns from: the query's pictures, the marks, and the items that were passed over."""

from dataclasses import dataclass

import numpy as np

from graph_ssl.arrays import Array
from search.inputs import Evidence, among, no_items
from search.space import Batch, Space

MOST_MARKS = 600  # fitting the model takes time as the cube of this
MOST_PASSED = 100


@dataclass(frozen=True)
class Lessons:
    batch: Batch
    targets: Array  # 1 for relevant, 0 for irrelevant
    passed: Array  # true where the target is only a guess, because the item was passed over

    @classmethod
    def gather(cls, space: Space, evidence: Evidence, weights: Array) -> "Lessons":
        relevant, irrelevant = (
            _in_order_shown(items[space.main.holds(items)], evidence.shown)
            for items in (evidence.relevant, evidence.irrelevant)
        )
        # Whoever marks one kind of item passes over mostly the other kind.
        rarer, commoner = sorted([len(relevant), len(irrelevant)])
        passed = _passed_over(evidence) if commoner > 4 * rarer else no_items()
        passed = passed[space.main.holds(passed)][-MOST_PASSED:]
        guess = len(irrelevant) > len(relevant)
        relevant = _thin(relevant, max(MOST_MARKS // 2, MOST_MARKS - len(irrelevant)))
        irrelevant = _thin(irrelevant, MOST_MARKS - len(relevant))
        liked, unliked = space.examples(weights)
        sizes = [len(liked), len(unliked), len(relevant), len(irrelevant), len(passed)]
        return cls(
            liked + unliked + space.batch(np.concatenate([relevant, irrelevant, passed]), weights),
            np.repeat(np.array([1, 0, 1, 0, guess], np.float32), sizes),
            np.repeat([False, False, False, False, True], sizes),
        )

    @property
    def positive(self) -> Array:
        return (self.targets == 1) & ~self.passed

    @property
    def negative(self) -> Array:
        return (self.targets == 0) & ~self.passed

    @property
    def marked(self) -> Array:
        return (self.batch.items >= 0) & ~self.passed

    @property
    def any_relevant(self) -> bool:
        return bool((self.positive & self.marked).any())


def _passed_over(evidence: Evidence) -> Array:
    """Unmarked items that came before a mark. The user may not have looked at later ones yet."""
    marked = among(evidence.shown, evidence.marked)
    end = np.flatnonzero(marked).max(initial=0)
    return evidence.shown[:end][~marked[:end]]


def _in_order_shown(items: Array, shown: Array) -> Array:
    return np.concatenate([shown[among(shown, items)], np.sort(items[~among(items, shown)])])


def _thin(items: Array, most: int) -> Array:
    """The latest half of `most`, and the other half spread evenly over the earlier items."""
    if len(items) <= most:
        return items
    earlier = len(items) - most // 2
    return np.concatenate([items[np.linspace(0, earlier - 1, most - most // 2, dtype=int)], items[earlier:]])
