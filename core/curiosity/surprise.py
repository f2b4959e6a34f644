"""How unusual an item's mix of labels is (Fu & Niu, eq. 1-2)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..arrays import Array
from ..compiling import compiled


@dataclass(frozen=True)
class Surprise:
    """`values` (items,) is S, NaN without two usable labels. `pairs` (items, 2) holds the label
    indices of each item's peak pair, −1 without one.
    """

    values: Array
    pairs: Array

    @cached_property
    def highest(self) -> float:
        return float(np.nanmax(self.values, initial=0))

    @cached_property
    def fault(self) -> str | None:
        """Why no curve can be drawn, or None when one can."""
        known = self.values[~np.isnan(self.values)]
        if not len(known):
            return (
                "Curiosity is off: surprise needs items with two labels, "
                "and no item has two usable ones."
            )
        if np.ptp(known) < 1e-9:
            return (
                "Curiosity is off: every item's labels are equally surprising, "
                "so there is no curve to fit."
            )
        return None


def measure_surprise(labels: sparse.csr_array, usable: Array, n_catalogue: int) -> Surprise:
    """S = max over an item's label pairs of s(a, b) = log2(n_a · n_b / n_ab).

    n counts the first `n_catalogue` items, and only the labels in the mask `usable` take part.
    Labels are numbered alphabetically, so the first of equal pairs is the alphabetically first.
    """
    kept = np.flatnonzero(usable)
    by_item = labels[:n_catalogue][:, kept].sorted_indices()
    by_label = by_item.tocsc()
    odds, peaks = _peak_pairs(by_item.indptr, by_item.indices, by_label.indptr, by_label.indices)

    paired = np.flatnonzero(odds)
    values = np.full(labels.shape[0], np.nan)
    values[paired] = np.log2(odds[paired])
    pairs = np.full((labels.shape[0], 2), -1, np.int32)
    pairs[paired] = kept[peaks[paired]]
    return Surprise(values, pairs)


@compiled()
def _peak_pairs(
    item_indptr: Array, labels: Array, label_indptr: Array, items: Array
) -> tuple[Array, Array]:
    """Each item's highest n_a · n_b / n_ab, 0 without a pair, and that pair (a, b).

    n_ab is counted for one a at a time, since all pairs at once can take gigabytes.
    """
    n = np.diff(label_indptr).astype(np.int64)
    n_ab = np.zeros(len(n), np.int64)
    highest = np.zeros(len(item_indptr) - 1)
    peaks = np.zeros((len(highest), 2), np.int32)
    # Where each item's labels after a begin. Labels are sorted, so this only ever steps forward.
    after_a = item_indptr[:-1].copy()
    for a in range(len(n)):
        with_a = items[label_indptr[a] : label_indptr[a + 1]]
        for item in with_a:
            after_a[item] += 1
            for cell in range(after_a[item], item_indptr[item + 1]):
                n_ab[labels[cell]] += 1
        for item in with_a:
            for cell in range(after_a[item], item_indptr[item + 1]):
                b = labels[cell]
                odds = n[a] * n[b] / n_ab[b]
                if odds > highest[item]:
                    highest[item] = odds
                    peaks[item, 0] = a
                    peaks[item, 1] = b
        for item in with_a:
            for cell in range(after_a[item], item_indptr[item + 1]):
                n_ab[labels[cell]] = 0
    return highest, peaks
