"""What GTAM and LDST return."""

from dataclasses import dataclass

from graph_ssl.arrays import Array


@dataclass(frozen=True)
class Transduction:
    """The final scores and labels, and how they came about."""

    scores: Array
    """n x c: the final labels, scaled to the priors and spread. A row is zero if no label reaches it."""
    labels: Array
    """n x c: the given labels (weakened, if LDST's vote doubted them), less the removed, plus the added."""
    added: Array
    """One (node, class) row for each added label, in order."""
    removed: Array
    """One (node, class) row for each removed label, in order."""
    costs: Array
    """The cost at the start and after each iteration. It can rise, since labels are rescaled each time."""
