"""HOM-LIN (Adamopoulos & Tuzhilin, 2014): aim at one ideal distance from the history, measured on labels."""

from weakref import WeakKeyDictionary

import numpy as np
from numba import njit

from .. import arrays
from ..arrays import Array
from ..data.dataset import Dataset
from ..data.histories import Histories
from ..data.panel import panel_users
from ..settings import Settings
from .scene import Pools, Scene

_gaps: WeakKeyDictionary[Pools, Array] = WeakKeyDictionary()
_ideals: WeakKeyDictionary[Dataset, float] = WeakKeyDictionary()


def hom_lin(scene: Scene, settings: Settings) -> Array:
    """(1 − t)·r − t·|δ − δ*|, with r the relevance on [0, 1].

    δ is the mean cosine distance between a candidate's labels and each history item's. δ* is the mean of that
    distance between two items of one history, over the panel.
    """
    pools, dataset = scene.pools, scene.pools.dataset
    if dataset not in _ideals:
        _ideals[dataset] = _ideal(dataset)
    if pools not in _gaps:
        alike = _cosines(dataset, pools.histories, pools.indptr, pools.items)
        _gaps[pools] = np.abs(
            1 - alike / pools.spread(np.maximum(pools.histories.lengths, 1)) - _ideals[dataset]
        )
    return (1 - settings.tradeoff) * pools.relevance - settings.tradeoff * _gaps[pools]


def _ideal(dataset: Dataset) -> float:
    panel = dataset.train.take(panel_users(len(dataset.train)))
    with_itself = np.diff(dataset.labels.indptr)[panel.items] > 0
    alike = arrays.row_sums(
        panel.indptr, _cosines(dataset, panel, panel.indptr, panel.items) - with_itself
    )
    pairs = panel.lengths * (panel.lengths - 1)
    return 1 - (alike[pairs > 0] / pairs[pairs > 0]).mean() if pairs.any() else 0


def _cosines(dataset: Dataset, histories: Histories, indptr: Array, items: Array) -> Array:
    """For each of a person's ragged `items`, the sum of its labels' cosines with every history item's."""
    labels, profile = dataset.labels, np.zeros(dataset.labels.shape[1])
    return _summed(
        histories.indptr, histories.items, labels.indptr, labels.indices, indptr, items, profile
    )


@njit(cache=True, nogil=True)
def _summed(
    history_indptr: Array,
    history: Array,
    starts: Array,
    labels: Array,
    indptr: Array,
    items: Array,
    profile: Array,
) -> Array:
    out = np.zeros(len(items))
    for person in range(len(indptr) - 1):
        own = history[history_indptr[person] : history_indptr[person + 1]]
        for item in own:
            for cell in range(starts[item], starts[item + 1]):
                profile[labels[cell]] += 1 / np.sqrt(starts[item + 1] - starts[item])
        for row in range(indptr[person], indptr[person + 1]):
            first, end = starts[items[row]], starts[items[row] + 1]
            for cell in range(first, end):
                out[row] += profile[labels[cell]]
            out[row] /= np.sqrt(max(end - first, 1))
        for item in own:
            for cell in range(starts[item], starts[item + 1]):
                profile[labels[cell]] = 0
    return out
