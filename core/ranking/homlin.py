"""HOM-LIN (Adamopoulos & Tuzhilin, 2014): aim at one ideal distance from the history, measured on labels."""

from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from .. import arrays
from ..arrays import Array
from ..data.dataset import Dataset
from ..data.histories import Histories
from ..data.panel import panel_users
from ..settings import Settings
from .scene import Pools, Scene

_gaps: WeakKeyDictionary[Pools, Array] = WeakKeyDictionary()
_spaces: WeakKeyDictionary[Dataset, tuple[sparse.csr_array, float]] = WeakKeyDictionary()


def hom_lin(scene: Scene, settings: Settings) -> Array:
    """(1 − t)·r − t·|δ − δ*|, with r the relevance on [0, 1].

    δ is the mean cosine distance between a candidate's labels and each history item's. δ* is the mean of that
    distance between two items of one history, over the panel.
    """
    pools = scene.pools
    if pools not in _gaps:
        _gaps[pools] = _gap(pools)
    return (1 - settings.tradeoff) * pools.relevance - settings.tradeoff * _gaps[pools]


def _gap(pools: Pools) -> Array:
    if pools.dataset not in _spaces:
        _spaces[pools.dataset] = _space(pools.dataset)
    unit, ideal = _spaces[pools.dataset]
    own = unit[pools.items]
    if not own.nnz:
        return np.zeros(len(pools.items))
    shared = _summed(unit, pools.histories)[np.repeat(arrays.owners(pools.indptr), np.diff(own.indptr)), own.indices]
    delta = 1 - arrays.row_sums(own.indptr, own.data * shared) / pools.spread(np.maximum(pools.histories.lengths, 1))
    return np.abs(delta - ideal)


def _space(dataset: Dataset) -> tuple[sparse.csr_array, float]:
    """Items' labels as unit vectors, and δ*."""
    labels, panel = dataset.labels, dataset.train.take(panel_users(len(dataset.train)))
    counts = np.diff(labels.indptr)
    unit = sparse.csr_array((np.repeat(counts, counts) ** -0.5, labels.indices, labels.indptr), shape=labels.shape)
    alike = _summed(unit, panel).power(2).sum(1) - arrays.row_sums(panel.indptr, counts[panel.items] > 0)
    pairs = panel.lengths * (panel.lengths - 1)
    return unit, 1 - (alike[pairs > 0] / pairs[pairs > 0]).mean() if pairs.any() else 0


def _summed(unit: sparse.csr_array, histories: Histories) -> sparse.csr_array:
    return (histories.matrix(unit.shape[0]) @ unit).sorted_indices()
