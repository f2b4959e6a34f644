"""Interactions grouped by person."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from .. import arrays
from ..arrays import Array

AFTER_ALL_DATA = 2**62
"""A time, in µs."""


@dataclass(frozen=True)
class Histories:
    """One ragged row of distinct items per person, real or imagined, oldest first.

    indptr is int64 (people + 1,); items int32, ratings float64 and times int64 µs are (rows,).
    """

    indptr: Array
    items: Array
    ratings: Array | None = None
    times: Array | None = None

    @classmethod
    def of(cls, rows: Sequence[Sequence[int] | Array]) -> "Histories":
        """Imagined histories: unrated, after all real rows, each item later than the last."""
        indptr = arrays.offsets(np.array([len(row) for row in rows]))
        items = np.concatenate([np.asarray(row, np.int32) for row in rows])
        return cls(indptr, items, times=AFTER_ALL_DATA + arrays.places(indptr))

    def __len__(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.indptr)

    @cached_property
    def owners(self) -> Array:
        return arrays.owners(self.indptr)

    def row(self, person: int) -> Array:
        return self.items[self.indptr[person] : self.indptr[person + 1]]

    def take(self, people: Array) -> "Histories":
        return self._select(*arrays.take_rows(self.indptr, people))

    def where(self, mask: Array) -> "Histories":
        """The same people, with only the rows where `mask` is true."""
        return self._select(arrays.keep_where(self.indptr, mask), mask)

    def emptied(self) -> "Histories":
        """The same people, without any rows."""
        return self.where(np.zeros(len(self.items), bool))

    def reordered(self, order: Array) -> "Histories":
        """`order` moves rows only within each person's own."""
        return self._select(self.indptr, order)

    def share_of_each(self, share: float) -> Array:
        """⌊share·n⌋ for each person's n rows."""
        return np.floor(share * self.lengths + 1e-9).astype(np.int64)

    def last(self, counts: Array) -> Array:
        """A mask of each person's last `counts[person]` rows."""
        first_places = np.repeat(self.lengths - counts, self.lengths)
        return arrays.places(self.indptr) >= first_places

    def matrix(self, n_items: int) -> sparse.csr_array:
        """people × items, float32, 1 for each interaction."""
        ones = np.ones(len(self.items), np.float32)
        return sparse.csr_array(
            (ones, self.items, self.indptr), shape=(len(self), n_items), copy=True
        )

    def _select(self, indptr: Array, rows: Array) -> "Histories":
        ratings = None if self.ratings is None else self.ratings[rows]
        times = None if self.times is None else self.times[rows]
        return Histories(indptr, self.items[rows], ratings, times)
