"""Which answers are probably wrong: those that the model rejects when held out, and LDST outvotes."""

import numpy as np
from scipy.special import expit

from graph_ssl import b_matching, gaussian_weights, ldst
from graph_ssl.arrays import Array
from labeling.learning.mixture import softmax
from labeling.learning.sampling import spread_rows
from labeling.learning.space import Space
from labeling.verdicts import UNKNOWN, YES, Answers

SCALE = 0.6
LISTED = 0.4  # the least chance of being a slip at which an answer is listed
USUAL_RATE = 0.01  # the share of slips that is expected
USUAL_WEIGHT = 30  # how many answers that expectation counts as
MOST_SLIPS = 0.06  # of an item's keywords; beyond that the keywords are hard to see, not wrong
LDST_SAY = 2.0  # the log-odds between a label that LDST keeps and one that it removes
ALPHA = 0.8
NODES, NODES_A_CLASS = 1500, 300  # the size of LDST's graph in a single-label and a multi-label job


def doubted_classes(space: Space, rows: Array, classes: Array, held_out: Array) -> tuple[Array, Array]:
    """Of `rows`, said to be of `classes`: the likely slips, and the class that each more probably is."""
    chances = softmax(held_out, SCALE)
    likelihoods, guesses = chances[np.arange(len(rows)), classes], held_out.argmax(axis=1)
    trust = _ldst_trust(space.smooth, rows, classes, -likelihoods, NODES)
    odds = _slip_odds(likelihoods * np.exp(LDST_SAY * (trust - 0.5)) * held_out.shape[1])
    order = np.argsort(-odds, kind="stable")
    listed = order[(expit(odds[order]) >= LISTED) & (guesses != classes)[order]]
    return rows[listed], guesses[listed]


def doubted_verdicts(space: Space, answers: Answers, held_out: Array) -> tuple[Array, Array]:
    """The rows with a likely slip, and the class of each one's most doubtful verdict."""
    is_judged = answers.verdicts != UNKNOWN
    support = held_out * answers.verdicts  # the log-odds that a verdict is right
    for column in np.flatnonzero((support < -2).any(axis=0)):
        judged = np.flatnonzero(is_judged[:, column])
        sides = answers.verdicts[judged, column]
        trust = _ldst_trust(
            space.smooth, answers.rows[judged], sides, -support[judged, column], NODES_A_CLASS
        )
        support[judged, column] += LDST_SAY * (trust - 0.5)
    # A slip puts a class on an item or leaves it off, so it gives a YES about as rarely as the truth does.
    yes = ((answers.verdicts == YES).sum(axis=0) + 1) / (is_judged.sum(axis=0) + 2)
    by_luck = np.where(answers.verdicts == YES, yes, 1 - yes)
    odds = np.full(support.shape, -np.inf)
    odds[is_judged] = _slip_odds((expit(support) / by_luck)[is_judged], MOST_SLIPS / max(1, yes.sum()))
    odds[support >= 0] = -np.inf
    order = np.argsort(-odds.max(axis=1), kind="stable")
    listed = order[expit(odds.max(axis=1)[order]) >= LISTED]
    return answers.rows[listed], odds[listed].argmax(axis=1)


def _slip_odds(ratios: Array, highest_rate: float = 1.0) -> Array:
    """Each answer's log-odds of being a slip. `ratios` say how much likelier it is if meant than by luck.

    The share of slips is estimated too, so a careful person's surprising answers are left in peace.
    """
    rate, evidence = 0.05, -np.log(ratios + 1e-30)
    for _ in range(15):
        odds = evidence + np.log(rate / (1 - rate))
        rate = min(highest_rate, (expit(odds).sum() + USUAL_RATE * USUAL_WEIGHT) / (len(odds) + USUAL_WEIGHT))
    return odds


def _ldst_trust(points: Array, rows: Array, classes: Array, suspicion: Array, nodes: int) -> Array:
    """How far LDST trusts that `rows` are of `classes`, from 0 for a removed label to 1.

    Its graph holds the most suspect answers, a sample of the rest and, where room is left, other items.
    """
    trust = np.ones(len(rows))
    if len(np.unique(classes)) < 2:
        return trust
    chosen = np.union1d(np.argsort(-suspicion, kind="stable")[: nodes // 4], spread_rows(len(rows), nodes))
    others = np.setdiff1d(spread_rows(len(points), max(0, nodes - len(chosen))), rows)
    points = points[np.concatenate([rows[chosen], others])]
    present, columns = np.unique(classes[chosen], return_inverse=True)
    labels = np.zeros((len(points), len(present)))
    labels[np.arange(len(chosen)), columns] = 1
    graph = gaussian_weights(points, b_matching(points, 10), width="local")
    trust[chosen] = ldst(graph, labels, ALPHA, max_additions=0).labels[: len(chosen)].sum(axis=1)
    return trust
