"""Orders that look random, and owe nothing to the items' ids or to the order of a file.

Ids often follow an item's age or department, so a tie that went by id would favour the same
items for everybody.
"""

import numpy as np

from ..arrays import Array
from .histories import Histories
from .ordering import stable_order
from .visits import opens_visit


def item_order(rows: Histories) -> Array:
    """The items that occur in `rows`, in the order of a hash of their users, times and ratings.

    Items that are alike in all of these are shuffled.
    """
    present = np.flatnonzero(np.bincount(rows.items))
    columns = [column for column in (rows.owners, rows.times, rows.ratings) if column is not None]
    fingerprints = np.zeros(rows.items.max(initial=0) + 1, np.uint64)
    np.add.at(fingerprints, rows.items, _hashed(*columns))
    shuffled = np.random.default_rng(0).permutation(present)
    return shuffled[np.argsort(fingerprints[shuffled], kind="stable")]


def row_keys(rows: Histories, seed: int) -> Array:
    """A random sort key for each row, which renaming the items leaves as it is."""
    order = item_order(rows)
    ranks = np.zeros(rows.items.max(initial=0) + 1, np.int64)
    ranks[order] = np.arange(len(order))
    salt = np.random.default_rng(seed).integers(2**62)
    hashes = _hashed(rows.owners + salt, ranks[rows.items])
    return (hashes >> np.uint64(32)).astype(np.int64)


def visits_shuffled(rows: Histories, seed: int) -> Array:
    """An order of the rows that moves each only within its visit."""
    return stable_order(np.cumsum(opens_visit(rows)), row_keys(rows, seed))


def _hashed(*columns: Array) -> Array:
    """A uint64 for each row of these 64-bit columns, by SplitMix64's mixing function."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes += column.view(np.uint64)
        hashes += np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            hashes ^= hashes >> np.uint64(shift)
            hashes *= np.uint64(factor)
        hashes ^= hashes >> np.uint64(31)
    return hashes
