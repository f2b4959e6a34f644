"""How often a person has met the labels of an item's peak pair (Fu & Niu, eq. 5), in two readings."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numba import njit
from scipy import sparse

from .. import arrays
from ..arrays import Array
from ..data.histories import Histories
from ..errors import Unavailable
from .surprise import Surprise

Reading = Literal["today", "then"]


@dataclass(frozen=True)
class Exposure:
    """Ragged per person: the surprise S and familiarity F of some items, NaN where an item has no surprise."""

    indptr: Array
    surprise: Array
    familiarity: Array


@dataclass(frozen=True)
class Familiarity:
    """F = (F_a + F_b) / 2. `then` counts; `today` rescales the count to a history of `typical_length` items."""

    labels: sparse.csr_array
    surprise: Surprise
    typical_length: float

    def of_candidates(
        self, histories: Histories, indptr: Array, items: Array, reading: Reading
    ) -> Exposure:
        """Each of a person's ragged `items` looks at their whole history."""
        looked_at = np.repeat(histories.lengths, np.diff(indptr))
        met = self._count(histories, indptr, items, looked_at)
        return Exposure(
            indptr,
            self.surprise.values[items],
            met if reading == "then" else self._rescale(met, looked_at),
        )

    def of_history(self, histories: Histories, reading: Reading) -> Exposure:
        """Only items with a surprise. Each looks at strictly earlier items (`then`) or at all others (`today`)."""
        if reading == "then":
            met = self._count(histories, histories.indptr, histories.items, _earlier(histories))
        else:
            lengths = np.repeat(histories.lengths, histories.lengths)
            met = self._rescale(
                self._count(histories, histories.indptr, histories.items, lengths) - 1, lengths - 1
            )
        surprise = self.surprise.values[histories.items]
        known = ~np.isnan(surprise)
        return Exposure(arrays.keep_where(histories.indptr, known), surprise[known], met[known])

    def _count(self, histories: Histories, indptr: Array, items: Array, looked_at: Array) -> Array:
        label_indptr, label_indices = self.labels.indptr, self.labels.indices
        tally = np.zeros(self.labels.shape[1], np.int32)
        pairs = self.surprise.pairs[items]
        return _met(
            histories.indptr,
            histories.items,
            label_indptr,
            label_indices,
            indptr,
            pairs,
            looked_at,
            tally,
        )

    def _rescale(self, met: Array, looked_at: Array) -> Array:
        return met / np.maximum(looked_at, 1) * self.typical_length


def _earlier(histories: Histories) -> Array:
    """For each row, how many of the same person's rows are strictly earlier."""
    if histories.times is None:
        raise Unavailable(
            "The familiarity 'then' needs timestamps, and this data has none. Use 'today'."
        )
    places = arrays.places(histories.indptr)
    opens_tie = (places == 0) | (np.diff(histories.times, prepend=0) != 0)
    return places[np.maximum.accumulate(np.where(opens_tie, np.arange(len(places)), 0))]


@njit(cache=True, nogil=True)
def _met(
    history_indptr: Array,
    history: Array,
    label_indptr: Array,
    labels: Array,
    indptr: Array,
    pairs: Array,
    looked_at: Array,
    tally: Array,
) -> Array:
    """The mean count of each pair's labels in the first `looked_at` history items, which never falls within a row."""
    out = np.empty(len(pairs))
    for person in range(len(indptr) - 1):
        start = counted = history_indptr[person]
        for row in range(indptr[person], indptr[person + 1]):
            while counted < start + looked_at[row]:
                for cell in range(
                    label_indptr[history[counted]], label_indptr[history[counted] + 1]
                ):
                    tally[labels[cell]] += 1
                counted += 1
            out[row] = (
                (tally[pairs[row, 0]] + tally[pairs[row, 1]]) / 2 if pairs[row, 0] >= 0 else np.nan
            )
        for row in range(start, counted):
            for cell in range(label_indptr[history[row]], label_indptr[history[row] + 1]):
                tally[labels[cell]] = 0
    return out
