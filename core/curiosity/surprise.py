"""How unusual an item's mix of labels is (Fu & Niu, eq. 1-2)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from .. import arrays
from ..arrays import Array

BLOCK_PAIRS = 2**23
"""Label pairs that are held in memory at once."""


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
    matrix = labels[:n_catalogue][:, kept].astype(np.int64)
    matrix.sort_indices()
    together = (matrix.T @ matrix).tocsr()
    together.sort_indices()
    n = together.diagonal()
    # Each stored (a, b) as one ascending number, so that a search finds n_ab.
    cells = arrays.owners(together.indptr) * len(kept) + together.indices

    values = np.full(labels.shape[0], np.nan)
    pairs = np.full((labels.shape[0], 2), -1, np.int32)
    label_counts = np.diff(matrix.indptr)
    # Items with equally many labels form a rectangle, whose pairs are found without a loop.
    for count in np.unique(label_counts[label_counts > 1]):
        first, second = np.triu_indices(count, 1)
        alike = np.flatnonzero(label_counts == count)
        for items in np.array_split(alike, 1 + len(alike) * len(first) // BLOCK_PAIRS):
            own = matrix.indices[matrix.indptr[items, None] + np.arange(count)].astype(np.int64)
            a = own[:, first]
            b = own[:, second]
            n_ab = together.data[np.searchsorted(cells, a * len(kept) + b)]
            odds = n[a] * n[b] / n_ab
            peak = (np.arange(len(items)), odds.argmax(1))
            values[items] = np.log2(odds[peak])
            pairs[items] = kept[np.column_stack([a[peak], b[peak]])]
    return Surprise(values, pairs)
