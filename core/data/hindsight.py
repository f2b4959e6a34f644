"""How much of the future a split lets models see, and the cut-off that would prevent it."""

from datetime import UTC, datetime

import numpy as np
from pydantic import BaseModel

from .histories import Histories
from .visits import are_enough

DAY = 86_400 * 10**6
TRAINING_SHARES = (0.8, 0.7, 0.6, 0.5)


class Cutoff(BaseModel, frozen=True):
    time: int
    n_users: int
    """Those with rows on both sides of it."""

    @property
    def moment(self) -> datetime:
        return datetime.fromtimestamp(self.time // 10**6, UTC)


def later_share(train: Histories, test: Histories) -> float:
    """The share of the training rows that are later than a held-out row, on average."""
    if train.times is None or test.times is None or not len(test.times):
        return 0.0
    not_later = np.searchsorted(np.sort(train.times), np.sort(test.times), side="right")
    return float(1 - not_later.mean() / len(train.times))


def suggested_cutoff(rows: Histories) -> Cutoff | None:
    """A midnight before which about 80% of the rows lie, for histories that are not empty.

    It goes back, as far as 50%, until enough users have rows on both sides. If that never
    happens, it is the one with the most such users, or None if there are none.
    """
    if rows.times is None:
        return None
    first = rows.times[rows.indptr[:-1]]
    last = rows.times[rows.indptr[1:] - 1]
    midnights = np.quantile(rows.times, TRAINING_SHARES, method="lower") // DAY * DAY
    tried = []
    for time in midnights.tolist():
        cutoff = Cutoff(time=time, n_users=int(np.count_nonzero((first <= time) & (time < last))))
        if are_enough(cutoff.n_users, len(rows)):
            return cutoff
        tried.append(cutoff)
    best = max(tried, key=lambda cutoff: cutoff.n_users)
    return best if best.n_users else None
