"""When each item was chosen, coarsely, and without saying by whom."""

from dataclasses import dataclass

import numpy as np

from .. import arrays
from ..arrays import Array
from ..compiling import compiled

PERIODS = 500
"""Time is cut into periods with equally many rows, so a window suits any pace of data."""
LARGEST_SHARE = 0.2
"""Periods are merged until no user has more of their rows. A period that one long visit fills
would list that user's history, and this table is handed out in bundles."""


@dataclass(frozen=True, eq=False)
class Timeline:
    starts: Array
    """(PERIODS,): when each period begins. Merged ones begin together; the last has their rows."""
    cells: Array
    """item · PERIODS + period, ascending, for each such pair that has a row."""
    rows_before: Array
    """(cells + 1,): the number of rows in all earlier cells."""

    @classmethod
    def of(cls, users: Array, items: Array, times: Array) -> "Timeline":
        order = np.argsort(times)
        in_time = times[order]
        even = in_time[np.arange(PERIODS) * len(times) // PERIODS]
        firsts = _merged(users[order], np.searchsorted(in_time, even))
        even[0] = np.iinfo(np.int64).min
        starts = even[firsts[np.searchsorted(firsts, np.arange(PERIODS), side="right") - 1]]
        periods = np.searchsorted(starts, times, side="right") - 1
        cells, counts = np.unique(items * np.int64(PERIODS) + periods, return_counts=True)
        return cls(starts, cells, arrays.offsets(counts))

    def period(self, times: Array) -> Array:
        """Of merged periods, the first. So all earlier periods hold only earlier rows."""
        last = self.starts.searchsorted(times, side="right") - 1
        return self.starts.searchsorted(self.starts[last])

    def rows_within(self, items: Array, ends: Array, lengths: Array) -> Array:
        """(lengths, items): each item's rows in so many periods before its period in `ends`."""
        return _rows_within(self.cells, self.rows_before, items, ends, lengths)


def _merged(users: Array, first_rows: Array) -> Array:
    """The first period of each run of merged ones. `users` has the rows' users in order of time."""

    def is_mixed(rows: Array) -> bool:
        _, counts = np.unique(rows, return_counts=True)
        return len(rows) > 0 and counts.max() <= LARGEST_SHARE * len(rows)

    firsts = [0]
    for period in range(1, PERIODS):
        if is_mixed(users[first_rows[firsts[-1]] : first_rows[period]]):
            firsts.append(period)
    while len(firsts) > 1 and not is_mixed(users[first_rows[firsts[-1]] :]):
        firsts.pop()  # The last run has nothing later to be merged with.
    return np.array(firsts)


@compiled()
def _rows_within(
    cells: Array, rows_before: Array, items: Array, ends: Array, lengths: Array
) -> Array:
    out = np.empty((len(lengths), len(items)), np.int64)
    for place, item in enumerate(items):
        first_cell = np.int64(item) * PERIODS
        end = np.searchsorted(cells, first_cell + ends[place])
        for window, length in enumerate(lengths):
            # A window has at most one cell for each of its periods.
            nearby = cells[max(end - length, 0) : end]
            skipped = np.searchsorted(nearby, first_cell + max(ends[place] - length, 0))
            out[window, place] = rows_before[end] - rows_before[end - len(nearby) + skipped]
    return out
