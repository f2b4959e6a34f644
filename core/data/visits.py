"""A visit is one user's rows with one time, such as a basket. Its rows have no order."""

import numpy as np

from ..arrays import Array
from .histories import Histories

ENOUGH_USERS = 100


def opens_visit(rows: Histories) -> Array:
    """A mask of the first row of each visit. Without times, a history is one visit."""
    opens = np.zeros(len(rows.items), bool)
    opens[rows.indptr[:-1][rows.lengths > 0]] = True
    if rows.times is not None:
        opens[1:] |= rows.times[1:] != rows.times[:-1]
    return opens


def last_visits(rows: Histories, wanted: Array) -> Array:
    """A mask of each person's last visits, as near as can be to `wanted[person]` rows.

    It takes something, but no more than half of a history unless more is wanted. Where no cut
    between two visits does that, it takes nothing. Of two equally near cuts, it takes less.
    """
    most = np.where(wanted > 0, np.maximum(wanted, rows.lengths // 2), 0)
    cuts = np.flatnonzero(opens_visit(rows) & rows.last(most))
    owners = rows.owners[cuts]
    sizes = rows.indptr[1:][owners] - cuts

    costs = 2 * np.abs(sizes - wanted[owners]) + (sizes > wanted[owners])
    lowest = np.full(len(rows), np.iinfo(np.int64).max)
    np.minimum.at(lowest, owners, costs)
    is_best = costs == lowest[owners]
    taken = np.zeros(len(rows), np.int64)
    taken[owners[is_best]] = sizes[is_best]
    return rows.last(taken)


def are_enough(n_judged: int, n_users: int) -> bool:
    """Whether so many can stand for `n_users`: half of them, or a hundred who are a tenth."""
    return n_judged >= n_users / 2 or n_judged >= max(ENOUGH_USERS, n_users / 10)
