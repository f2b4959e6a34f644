"""When each item was chosen, coarsely, and without saying by whom."""

from dataclasses import dataclass

import numpy as np

from .. import arrays
from ..arrays import Array

PERIODS = 500
"""Time is cut into periods with equally many rows, so a window suits any pace of data."""


@dataclass(frozen=True, eq=False)
class Timeline:
    edges: Array
    """(PERIODS − 1,): the times at which a new period begins."""
    cells: Array
    """item · PERIODS + period, ascending, for each such pair that has a row."""
    rows_before: Array
    """(cells + 1,): the number of rows in all earlier cells."""

    @classmethod
    def of(cls, items: Array, times: Array) -> "Timeline":
        edges = np.sort(times)[np.arange(1, PERIODS) * len(times) // PERIODS]
        periods = np.searchsorted(edges, times, side="right")
        cells, counts = np.unique(items * np.int64(PERIODS) + periods, return_counts=True)
        return cls(edges, cells, arrays.offsets(counts))

    def period(self, times: Array) -> Array:
        return np.searchsorted(self.edges, times, side="right")

    def rows_until(self, items: Array, periods: Array | int) -> Array:
        """A running count. Its difference at two periods is an item's rows between them."""
        cells = items * np.int64(PERIODS) + np.maximum(periods, 0)
        return self.rows_before[np.searchsorted(self.cells, cells)]
