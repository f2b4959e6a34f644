"""Calibrated re-ranking (Steck, 2018): a list whose mix of labels is that of the history."""

import numpy as np

from ..arrays import Array
from ..compiling import compiled
from ..palette import BASELINE
from .causes import Cause, Move
from .dials import TRADEOFF
from .picking import HIGHEST, Picker, Terms

SMOOTHING = 0.01


def _calibrated(terms: Terms) -> Array:
    """Greedily maximise Σ u − t·KL(p ‖ 0.99·q + 0.01·p), u being a candidate's total.

    p and q are the mixes of subject labels in the history and in the list; an item is shared
    equally among its labels. The utility is K for the first pick, down to 1, and 0 for the rest.
    """
    candidates = terms.candidates
    labels = candidates.catalogue.subject_labels
    return _greedy(
        candidates.histories.indptr,
        candidates.histories.items,
        labels.indptr,
        labels.indices,
        labels.shape[1],
        candidates.indptr,
        terms.dealt(candidates.items),
        terms.total,
        float(terms.dials[TRADEOFF.name]),
        terms.k,
    )


@compiled()
def _greedy(
    history_indptr: Array,
    history: Array,
    label_indptr: Array,
    labels: Array,
    n_labels: int,
    indptr: Array,
    items: Array,
    u: Array,
    t: float,
    k: int,
) -> Array:
    utility = np.zeros(len(items))
    for person in range(len(indptr) - 1):
        p = np.zeros(n_labels)
        for item in history[history_indptr[person] : history_indptr[person + 1]]:
            _add(p, labels[label_indptr[item] : label_indptr[item + 1]])
        p /= max(p.sum(), 1.0)
        listed = np.zeros(n_labels)
        pool = range(indptr[person], indptr[person + 1])
        for step in range(min(k, len(pool))):
            best = -1
            best_gain = -np.inf
            for position in pool:
                if utility[position] == 0:
                    own = labels[label_indptr[items[position]] : label_indptr[items[position] + 1]]
                    gain = u[position] + t * _fall_in_divergence(p, listed, own, step + 1)
                    if best < 0 or gain > best_gain:
                        best = position
                        best_gain = gain
            utility[best] = k - step
            _add(listed, labels[label_indptr[items[best]] : label_indptr[items[best] + 1]])
    return utility


@compiled()
def _add(mix: Array, own: Array) -> None:
    for label in own:
        mix[label] += 1 / len(own)


@compiled()
def _fall_in_divergence(p: Array, listed: Array, own: Array, length: int) -> float:
    """How much lower KL is if the list's last item has the labels `own`, than if it had none."""
    fall = 0.0
    for label in own:
        if p[label] > 0:
            without = (1 - SMOOTHING) * listed[label] / length + SMOOTHING * p[label]
            added = (1 - SMOOTHING) / (len(own) * length)
            fall += p[label] * np.log1p(added / without)
    return fall


def _words(move: Move) -> str:
    if move.rose:
        return "it brings the list's mix of labels nearer to their own"
    return "others bring the list's mix of labels nearer to their own"


_CALIBRATION = Cause("calibration", BASELINE, _words, favours="their own mix of labels")
CALIBRATED = Picker(_calibrated, (TRADEOFF,), _CALIBRATION, HIGHEST)
