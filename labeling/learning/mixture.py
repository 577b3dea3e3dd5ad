"""What unanswered items say: classes have centres, neighbours agree, and few classes are empty."""

from collections.abc import Iterator

import numpy as np

from graph_ssl.arrays import Array, row_blocks
from labeling.learning.sampling import thinned
from labeling.learning.space import Space

CENTRES = 20.0  # log-odds for each unit of cosine with a class's centre
VOTES = 2.0  # log-odds for having all neighbours in a class


def cached_blocks(values: Array) -> Iterator[slice]:
    """Rows that stay in the processor's cache through several steps of arithmetic."""
    return row_blocks(len(values), values.shape[1], 1 << 17)


def softmax(logits: Array, scale: float = 1.0) -> Array:
    """As SciPy's, but no chance is so small that arithmetic on it slows down or its logarithm fails."""
    chances = np.empty_like(logits)
    for block in cached_blocks(logits):
        part = logits[block] - logits[block].max(axis=1, keepdims=True)
        part *= scale
        np.exp(np.maximum(part, -35, out=part), out=part)
        np.divide(part, np.einsum("ij->i", part)[:, None], out=chances[block])
    return chances


def balancing_offsets(logits: Array, strength: float, rounds: int = 3) -> Array:
    """What to add to each class's logits to bring the classes' sizes closer together.

    This is Sinkhorn's iteration with a soft constraint: at a `strength` of 1 the sizes become equal, and
    below that an offset is `strength` times the log of how much too small the class would be without it.
    """
    chances = softmax(thinned(logits))
    factors: Array = np.ones(logits.shape[1], np.float32)
    for _ in range(rounds):
        sizes = (1 / (chances @ factors)) @ chances + 1e-3 / factors
        factors = (len(chances) / len(factors) / sizes) ** strength
    return np.log(factors)


def support(space: Space, members: Array) -> Array:
    """Each item's logits by its likeness to the classes' centres and by its neighbours' classes.

    `members` (n x c) says how much each item counts towards each class. An item's own share is taken out of
    the centres that it is compared with, so that a mistake does not confirm itself.
    """
    sums = members.T @ space.points
    squares = np.einsum("ij,ij->i", sums, sums)
    logits = space.walk @ members
    for block in cached_blocks(members):
        own, products = members[block], space.points[block] @ sums.T
        # The added one shrinks the centre of a class with hardly any members.
        lengths = np.sqrt(np.maximum(squares + own * (own - 2 * products), 0) + 1)
        logits[block] = VOTES * logits[block] + CENTRES * (products - own) / lengths
    return logits
