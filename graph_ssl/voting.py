"""The default LDST rule: trust each label as far as the other labels vote for it.

Like the corrected rule, it leaves a label's support for itself out. Beyond that, it gathers votes from
further away than labels are spread, so that one wrong neighbour cannot decide. And it weakens a doubtful
label before removing it: the only label of a small cluster is outvoted from outside, yet usually right.
"""

import numpy as np

from graph_ssl.arrays import Array, Graph, divide, is_labelled, row_blocks
from graph_ssl.batches import margins, ranks_within
from graph_ssl.diffusion import Diffusion
from graph_ssl.labels import scale_columns

FLATTEN = 0.25  # the power of the weights on which votes travel; it doubles a Gaussian's width
REACH = 2.5  # how many times longer votes travel than labels do
CLASS_SAY = 0.75  # a class's total vote grows with this power of its labels, which protects small classes
GRACE = 0.1  # votes given to every class for free, as a share of those that a typical label receives
LOPSIDED = 0.4  # with less of the winner's votes than this, a label is doubted even if all others are clean
LEAST_TRUST = 1e-6
WORK = 20_000_000  # edges times labels; up to this, every label is spread on its own
VOTE_TOLERANCE = 1e-4


def weigh_labels(W: Graph, Y: Array, alpha: float) -> Array:
    """Each node's trust: 1 unless its label is outvoted, and the lower the more clearly it is."""
    nodes = np.flatnonzero(is_labelled(Y))
    nodes = nodes[np.argsort(Y[nodes].argmax(axis=1), kind="stable")]
    classes = Y[nodes].argmax(axis=1)
    votes = _votes(Diffusion(W.power(FLATTEN), 1 - (1 - alpha) / REACH), Y, nodes, classes)
    votes += GRACE * np.median(votes.sum(axis=1)) + np.finfo(float).tiny
    support = votes[np.arange(len(nodes)), classes] / votes.max(axis=1)

    # Where the verdict is clear, a label that dissents is wrong rather than near a boundary. The share
    # of those estimates the noise, so that clean labels near a boundary go unpunished.
    clear = np.argsort(-margins(votes), kind="stable")[: (len(nodes) + 1) // 2]
    severity = min(6.0, 25 * np.mean(support[clear] < 1))
    trust = np.ones(len(Y))
    lopsided = (support / LOPSIDED) ** 4
    trust[nodes] = np.maximum(np.minimum(support**severity, lopsided), LEAST_TRUST)
    return trust


def overruled_labels(diffusion: Diffusion, Y: Array, trust: Array, priors: Array) -> Array:
    """The weakened labels that no longer win even their own node, least trusted first."""
    suspects = np.flatnonzero(trust < 1)
    if suspects.size == 0:
        return suspects
    scores = diffusion(scale_columns(Y * trust[:, None], priors), VOTE_TOLERANCE)[suspects]
    losers = suspects[scores.argmax(axis=1) != Y[suspects].argmax(axis=1)]
    holders, overruled = (Y > 0).sum(axis=0), []
    for node in losers[np.argsort(trust[losers], kind="stable")]:
        if (holders[Y[node] > 0] > 1).all():  # every class keeps a label
            holders -= Y[node] > 0
            overruled.append(node)
    return np.array(overruled, dtype=np.intp)


def _votes(diffusion: Diffusion, Y: Array, nodes: Array, classes: Array) -> Array:
    """Labels x classes: what reaches each labelled node from the others. `classes` is in ascending order.

    Spreading every label alone would take too long on a large graph. There, each class's labels are dealt
    into groups that are spread together, and a label hears all groups but its own.
    """
    n, c = Y.shape
    affordable = WORK // max(diffusion.step.nnz, n)
    per_class = len(nodes) if len(nodes) <= affordable else max(4, affordable // c)
    names, groups = np.unique(classes * per_class + ranks_within(classes) % per_class, return_inverse=True)
    strengths = Y[nodes, classes] / Y.max()

    votes = np.zeros((len(nodes), c))
    for block in row_blocks(len(names), n, 1 << 24):
        members = groups[:, None] == np.arange(block.start, block.stop)
        sources = np.zeros((n, members.shape[1]), dtype=np.float32)
        sources[nodes] = members * strengths[:, None]
        heard = np.maximum(diffusion(sources, VOTE_TOLERANCE)[nodes], 0) * ~members
        votes += heard @ np.eye(c)[names[block] // per_class]

    # Make up for the classmates that went unheard because they share the label's group.
    by_class, by_group = np.bincount(classes, strengths, c), np.bincount(groups, strengths)
    own_class = by_class[classes]
    votes[np.arange(len(nodes)), classes] *= divide(own_class - strengths, own_class - by_group[groups])
    return votes * divide(by_class**CLASS_SAY, by_class)
