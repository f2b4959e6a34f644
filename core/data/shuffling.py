"""Orders that look random, and owe nothing to the items' ids or to the order of a file.

Ids often follow an item's age or department, so a tie that went by id would favour the same
items for everybody.
"""

from dataclasses import replace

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


def renumbered(rows: Histories, order: Array) -> Histories:
    """With each item's place in `order` as its number."""
    numbers = np.zeros(order.max() + 1, np.int32)
    numbers[order] = np.arange(len(order))
    return replace(rows, items=numbers[rows.items])


def row_keys(rows: Histories, seed: int) -> Array:
    """A random sort key for each row, from its user's and its item's numbers."""
    salt = np.random.default_rng(seed).integers(2**62)
    hashes = _hashed(rows.owners + salt, rows.items.astype(np.int64))
    return (hashes >> np.uint64(32)).astype(np.int64)


def visits_shuffled(rows: Histories, seed: int) -> Array:
    """An order of `renumbered` rows that moves each only within its visit."""
    opens = opens_visit(rows)
    # A row that is a visit by itself, as most are in a log of ratings, stays where it is.
    has_company = ~opens
    has_company[:-1] |= ~opens[1:]
    movable = np.flatnonzero(has_company)
    keys = row_keys(Histories(rows.indptr, rows.items).where(has_company), seed)
    order = np.arange(len(opens))
    order[movable] = movable[stable_order(np.cumsum(opens[movable]), keys)]
    return order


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
