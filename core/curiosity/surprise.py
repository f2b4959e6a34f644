"""How unusual an item's mix of labels is (Fu & Niu, eq. 1-2)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from .. import arrays
from ..arrays import Array
from ..data.labels import usable_labels

BLOCK_PAIRS = 2**23


@dataclass(frozen=True)
class Surprise:
    """Per item: S (NaN without two usable labels) and the peak pair (items, 2) of label indices (−1 without)."""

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
            return "Curiosity is off: surprise needs items with two labels, and no item has two usable ones."
        if np.ptp(known) < 1e-9:
            return "Curiosity is off: every item's labels are equally surprising, so there is no curve to fit."
        return None


def measure_surprise(labels: sparse.csr_array, n_catalogue: int) -> Surprise:
    """S = max over an item's label pairs of s(a, b) = log2(n_a · n_b / n_ab), counting catalogue items.

    Labels are numbered alphabetically, so the first of equal pairs is the alphabetically first.
    """
    usable = np.flatnonzero(usable_labels(labels, n_catalogue))
    matrix = labels[:n_catalogue][:, usable].astype(np.int64)
    matrix.sort_indices()
    together = (matrix.T @ matrix).tocsr()
    together.sort_indices()
    n = together.diagonal()
    cells = arrays.owners(together.indptr) * len(usable) + together.indices

    values = np.full(labels.shape[0], np.nan)
    pairs = np.full((labels.shape[0], 2), -1, np.int32)
    counts = np.diff(matrix.indptr)
    for count in np.unique(counts[counts > 1]):
        first, second = np.triu_indices(count, 1)
        alike = np.flatnonzero(counts == count)
        for items in np.array_split(alike, 1 + len(alike) * len(first) // BLOCK_PAIRS):
            own = matrix.indices[matrix.indptr[items, None] + np.arange(count)].astype(np.int64)
            a, b = own[:, first], own[:, second]
            odds = n[a] * n[b] / together.data[np.searchsorted(cells, a * len(usable) + b)]
            peak = np.arange(len(items)), odds.argmax(1)
            values[items] = np.log2(odds[peak])
            pairs[items] = usable[np.column_stack([a[peak], b[peak]])]
    return Surprise(values, pairs)
