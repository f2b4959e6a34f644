"""HOM-LIN's goal (Adamopoulos & Tuzhilin, 2014): one ideal distance from the history, on labels."""

import numpy as np
from scipy import sparse

from ... import arrays, palette
from ...arrays import Array
from ...caching import memoized
from ...data.histories import Histories
from .. import needs
from ..candidates import Candidates
from ..causes import Move
from ..dials import TRADEOFF, DialValues
from . import Signal


def usual_label_distance(labels: sparse.csr_array, histories: Histories) -> float:
    """δ*: the mean cosine distance between two items of one history, averaged over people."""
    profiles = _profiles(labels, histories)
    # ‖Σ u‖² sums the cosines of all ordered pairs, and 1 for each labelled item with itself.
    labelled = np.diff(labels.indptr)[histories.items] > 0
    cosines = profiles.power(2).sum(1) - arrays.row_sums(histories.indptr, labelled)
    pairs = histories.lengths * (histories.lengths - 1)
    if not pairs.any():
        return 0.0
    return float(1 - (cosines[pairs > 0] / pairs[pairs > 0]).mean())


def _unit_labels(labels: sparse.csr_array, items: Array) -> sparse.csr_array:
    """Each item's labels as a vector u of unit length."""
    rows = labels[items]
    counts = np.diff(rows.indptr)
    values = 1 / np.sqrt(np.repeat(counts, counts))
    return sparse.csr_array((values, rows.indices, rows.indptr), shape=rows.shape)


def _profiles(labels: sparse.csr_array, histories: Histories) -> sparse.csr_array:
    """people × labels: Σ u over each history."""
    rows = np.arange(len(histories.items))
    owns = sparse.csr_array(
        (np.ones(len(rows)), rows, histories.indptr), shape=(len(histories), len(rows))
    )
    return owns @ _unit_labels(labels, histories.items)


@memoized(1)
def _gap(candidates: Candidates) -> Array:
    """|δ − δ*|, δ being the mean cosine distance between a candidate and each history item."""
    catalogue = candidates.catalogue
    profiles = _profiles(catalogue.labels, candidates.histories)
    profiles.sort_indices()  # So that the look-up below is a binary search.
    units = _unit_labels(catalogue.labels, candidates.items)
    people = np.repeat(candidates.owners, np.diff(units.indptr))
    cosines = arrays.row_sums(units.indptr, units.data * profiles[people, units.indices])
    distance = 1 - cosines / candidates.spread(np.maximum(candidates.histories.lengths, 1))
    return np.abs(distance - catalogue.usual_label_distance)


def _closeness_to_ideal(candidates: Candidates, dials: DialValues) -> Array:
    return -_gap(candidates)


def _reason(move: Move) -> str:
    return "about as far from their history as its items are from one another"


LABEL_DISTANCE = Signal(
    name="ideal distance",
    colour=palette.BASELINE,
    dial=TRADEOFF,
    values=_closeness_to_ideal,
    reason=_reason,
    needs=(needs.labels,),
    favours="items whose labels are neither too near their history nor too far",
)
