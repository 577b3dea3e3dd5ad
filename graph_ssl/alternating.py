"""GTAM and LDST: lowering LGC's cost by changing the labels as well as the scores."""

from dataclasses import replace

import numpy as np

from graph_ssl.arrays import Array, Graph, Matrix, as_graph, as_labels, check_choice, check_count, is_labelled
from graph_ssl.batches import grow_in_batches
from graph_ssl.diffusion import ALPHA, Diffusion
from graph_ssl.labels import Priors, class_priors
from graph_ssl.stepwise import Stepwise
from graph_ssl.transduction import Transduction
from graph_ssl.voting import overruled_labels, weigh_labels


def gtam(
    W: Matrix,
    Y: Matrix,
    alpha: float = ALPHA,
    priors: Priors | None = None,
    max_additions: int | None = None,
    *,
    method: str = "batched",
) -> Transduction:
    """Graph transduction by alternating minimisation: label the surest nodes, spread again, and repeat.

    W is n x n. Y is n x c, one-hot or soft, with a zero row where unlabelled. `priors` is as for
    `normalize_labels`. The two methods, and what they do where an option is None:

    - "batched" labels 70% of the unlabelled nodes in four batches, with "tempered" priors.
    - "published" labels them all, one at a time and at one solve each, with "uniform" priors.

    >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
    >>> gtam(path, [[1, 0], [0, 0], [0, 0], [0, 1]], max_additions=2).added.tolist()
    [[1, 0], [2, 1]]

    Wang, Jebara and Chang, "Graph transduction via alternating minimization", ICML 2008.
    """
    check_choice(method, "method", ("batched", "published"))
    W, Y = _checked(W, Y, max_additions=max_additions)
    diffusion = Diffusion(W, alpha)
    if method == "batched":
        shares = class_priors(Y, "tempered" if priors is None else priors)
        return grow_in_batches(diffusion, Y, shares, ~is_labelled(Y), max_additions)
    state = Stepwise(diffusion, Y, class_priors(Y, "uniform" if priors is None else priors))
    state.grow(len(Y) if max_additions is None else max_additions)
    return state.result()


def ldst(
    W: Matrix,
    Y: Matrix,
    alpha: float = ALPHA,
    rounds: int | None = None,
    rule: str = "vote",
    *,
    priors: Priors | None = None,
    max_additions: int | None = None,
) -> Transduction:
    """Label diagnosis through self tuning: remove labels that look wrong, then go on as GTAM.

    W, Y and `priors` are as for `gtam`. At most `rounds` labels are removed, and `max_additions` limits
    the GTAM that follows. No class loses its last label, and a removed node is not labelled again. The
    rules, and what they do where an option is None:

    - "vote" weakens the labels that the others outvote, and removes all that then lose their own node.
      The batched GTAM follows, with "labels" priors.
    - "published" removes the label with the steepest gradient and adds one, for a quarter as many rounds
      as there are labels, with "uniform" priors. The published GTAM follows only if asked for.
    - "corrected" does the same, but leaves a label's support for itself out of the gradient.

    >>> W = np.kron(np.eye(2), np.ones((4, 4))) - np.eye(8)  # two groups of four
    >>> Y = np.eye(2)[[0, 0, 0, 1, 1, 1, 1, 1]]
    >>> ldst(W, Y).removed.tolist()
    [[3, 1]]

    Wang, Jiang and Chang, "Label diagnosis through self tuning for web image search", CVPR 2009.
    """
    check_choice(rule, "rule", ("vote", "corrected", "published"))
    W, Y = _checked(W, Y, rounds=rounds, max_additions=max_additions)
    diffusion, labelled = Diffusion(W, alpha), is_labelled(Y)
    if rule != "vote":
        state = Stepwise(diffusion, Y, class_priors(Y, "uniform" if priors is None else priors))
        state.tune(int(labelled.sum()) // 4 if rounds is None else rounds, rule)
        state.grow(max_additions or 0)
        return state.result()
    shares = class_priors(Y, "labels" if priors is None else priors)
    trust = weigh_labels(W, Y, alpha)
    nodes = overruled_labels(diffusion, Y, trust, shares)[:rounds]
    removed = np.column_stack([nodes, Y[nodes].argmax(axis=1)])
    trust[nodes] = 0
    Y *= trust[:, None]
    return replace(grow_in_batches(diffusion, Y, shares, ~labelled, max_additions), removed=removed)


def _checked(W: Matrix, Y: Matrix, **counts: int | None) -> tuple[Graph, Array]:
    for name, value in counts.items():
        if value is not None:
            check_count(value, name, least=0)
    W = as_graph(W)
    return W, as_labels(Y, W.shape[0])
