"""A single-label job's guesses before any answer."""

from dataclasses import dataclass

import numpy as np

from graph_ssl.arrays import Array, edge_rows
from labeling.learning.hints import Scores, peaks
from labeling.learning.mixture import balancing_offsets, softmax, support
from labeling.learning.sampling import thinned
from labeling.learning.space import Space, smoothed

SPREAD = 3.5  # the deviation of a typical item's logits, whatever the scale of an encoder's cosines
# Two cures for names that match everything too well or too badly, each tried at several strengths.
LEVELLINGS, BALANCES = (0.0, 0.35, 0.7), (0.0, 0.4, 0.7, 0.9)
CHOOSINESS = 30  # a trial's weight falls with this power of its cut
BY_CLASS = 0.6  # how far a cut counts each class alike, and not each item
ROUNDS, HINT_SAY, ROUND_BALANCE = 6, 0.7, 0.6


@dataclass(frozen=True)
class Prior:
    logits: Array  # (n, c): the hints, without their biases
    chances: Array  # (n, c): the mean of what those say alone, and once the classes' centres have settled
    balance: float  # from 0 to 1: how far it proved wise to expect classes of equal size
    unhinted: float  # the share of the classes that have no hint

    @classmethod
    def build(cls, space: Space, class_count: int, texts: Scores, detectors: Scores) -> "Prior":
        is_hinted = np.isin(np.arange(class_count), np.concatenate([texts.columns, detectors.columns]))
        logits = np.zeros((len(space), class_count), np.float32)
        if not is_hinted.any():
            return cls(logits, softmax(logits), BALANCES[2], 1.0)
        _add_hints(space, logits, texts, detectors)
        if unhinted := np.count_nonzero(~is_hinted):
            # Classes without a hint share the items that the others fit worst.
            best = logits.max(axis=1, where=is_hinted, initial=-np.inf)
            logits[:, ~is_hinted] = np.quantile(best, unhinted / class_count / 2) - np.log(unhinted)
        offsets, balance = _corrections(space, logits, is_hinted)
        logits += offsets

        settled = softmax(logits)
        # Left to settle, a small class's centre drifts into a large class: so unequal classes get few rounds.
        for _ in range(round(ROUNDS * balance)):
            settled = support(space, settled)
            settled += HINT_SAY * logits
            settled += balancing_offsets(settled, ROUND_BALANCE * balance)
            settled = softmax(settled)
        settled += softmax(logits)
        return cls(logits, settled / 2, balance, unhinted / class_count)


def _add_hints(space: Space, logits: Array, texts: Scores, detectors: Scores) -> None:
    level = 0.0  # a detector's even odds are set against a name that fits as well as the best usually does
    if len(texts.columns):
        sample = thinned(texts.values)
        spread = (sample - sample.mean(axis=1 if len(texts.columns) > 1 else 0, keepdims=True)).std()
        logits[:, texts.columns] = SPREAD / (spread + 1e-5) * (texts.values - sample.mean())
        level = np.median(logits[:, texts.columns].max(axis=1))
    logits[:, detectors.columns] += smoothed(space.walk, detectors.values) + level
    logits[:, np.intersect1d(texts.columns, detectors.columns)] /= 2


def _corrections(space: Space, logits: Array, is_hinted: Array) -> tuple[Array, float]:
    """Offsets to the classes' logits, and their balance: a blend of the trials that cut the graph least.

    Forcing equal sizes on unequal classes splits a cluster, and leaving a bias in lets one class take part of
    another. Either way, more neighbours end up in different classes.
    """
    highs = peaks(logits)
    highs = (highs - highs[is_hinted].mean()) * is_hinted
    sample, balances, trials = thinned(logits), [], []
    for levelling in LEVELLINGS:
        for balance in BALANCES:
            trials.append(balancing_offsets(sample - levelling * highs, balance, 10) - levelling * highs)
            balances.append(balance)
    cuts = np.array([_cut(space, (logits + offsets).argmax(axis=1), len(highs)) for offsets in trials])
    weights = (cuts.min() / cuts) ** CHOOSINESS
    return np.average(trials, 0, weights).astype(np.float32), float(np.average(balances, weights=weights))


def _cut(space: Space, classes: Array, count: int) -> float:
    """The share of the graph's weight that leaves a class. An empty class counts as all cut."""
    walk = space.walk
    sources = classes[edge_rows(walk)]
    kept = np.bincount(sources, walk.data * (sources == classes[walk.indices]), count)
    by_class = (kept / (np.bincount(classes, minlength=count) + 3)).mean()
    return 1 - BY_CLASS * by_class - (1 - BY_CLASS) * kept.sum() / (len(classes) + 3)
