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
    An unrated row has the rating NaN. Where the data has them, `liked` says whether a row had an
    event of a liked type, and `counts` (float32) how many plays, units or repeats it stands for.
    """

    indptr: Array
    items: Array
    ratings: Array | None = None
    times: Array | None = None
    liked: Array | None = None
    counts: Array | None = None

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
        return arrays.lengths(self.indptr)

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

    def rated(self) -> "Histories":
        """Without the rows that lack a rating where others have one."""
        if self.ratings is None or not np.isnan(self.ratings).any():
            return self
        return self.where(~np.isnan(self.ratings))

    def confidence(self, strength: float) -> Array:
        """c = 1 + strength·ln(count) for each row, in float32. Counts below 1 are taken as 1."""
        if self.counts is None:
            return np.ones(len(self.items), np.float32)
        return (1 + strength * np.log(np.maximum(self.counts, 1))).astype(np.float32)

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
        first_rows = np.repeat(self.indptr[1:] - counts, self.lengths)
        return np.arange(len(first_rows)) >= first_rows

    def matrix(self, n_items: int, confidence: float = 0) -> sparse.csr_array:
        """people × items, float32: each interaction's `confidence`, which by default is 1."""
        values = self.confidence(confidence) if confidence else np.ones(len(self.items), np.float32)
        return sparse.csr_array(
            (values, self.items, self.indptr), shape=(len(self), n_items), copy=True
        )

    def _select(self, indptr: Array, rows: Array) -> "Histories":
        optional = (self.ratings, self.times, self.liked, self.counts)
        selected = [None if column is None else column[rows] for column in optional]
        return Histories(indptr, self.items[rows], *selected)
