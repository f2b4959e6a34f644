"""How often a person has met the labels of an item's peak pair (Fu & Niu, eq. 5)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from .. import arrays
from ..arrays import Array
from ..compiling import compiled
from ..data.histories import Histories
from ..data.visits import opens_visit
from ..errors import Unavailable
from .surprise import Surprise

FamiliarityMode = Literal["today", "then"]
"""A history item looks at all of the person's other items (today), or at earlier ones (then)."""


@dataclass(frozen=True)
class SurpriseAndFamiliarity:
    """S and F of some items, ragged by person. Both are NaN where an item has no surprise."""

    indptr: Array
    surprise: Array
    familiarity: Array


@dataclass(frozen=True)
class Familiarity:
    """F = (F_a + F_b) / 2.

    `then` counts. `today` rescales the count to a history of `typical_length` items.
    """

    labels: sparse.csr_array
    surprise: Surprise
    typical_length: float

    def of_candidates(
        self, histories: Histories, indptr: Array, items: Array, mode: FamiliarityMode
    ) -> SurpriseAndFamiliarity:
        """Each of a person's ragged `items` looks at their whole history."""
        looked_at = histories.lengths.repeat(arrays.lengths(indptr))
        met = self._count(histories, indptr, items, looked_at)
        if mode == "today":
            met = self._rescale(met, looked_at)
        return SurpriseAndFamiliarity(indptr, self.surprise.values[items], met)

    def of_history(self, histories: Histories, mode: FamiliarityMode) -> SurpriseAndFamiliarity:
        """For those history items that have a surprise."""
        if mode == "then":
            met = self._count(histories, histories.indptr, histories.items, _earlier(histories))
        else:
            lengths = histories.lengths.repeat(histories.lengths)
            with_itself = self._count(histories, histories.indptr, histories.items, lengths)
            met = self._rescale(with_itself - 1, lengths - 1)
        surprise = self.surprise.values[histories.items]
        known = ~np.isnan(surprise)
        indptr = arrays.keep_where(histories.indptr, known)
        return SurpriseAndFamiliarity(indptr, surprise[known], met[known])

    def _count(self, histories: Histories, indptr: Array, items: Array, looked_at: Array) -> Array:
        return _count_pairs(
            histories.indptr,
            histories.items,
            self.labels.indptr,
            self.labels.indices,
            indptr,
            self.surprise.pairs.take(items, axis=0),
            looked_at,
            np.zeros(self.labels.shape[1], np.int32),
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
    # Rows with one time all take the place of the first of them.
    starts = np.where(opens_visit(histories), np.arange(len(places)), 0)
    visit_start = np.maximum.accumulate(starts)
    return places[visit_start]


@compiled()
def _count_pairs(
    history_indptr: Array,
    history: Array,
    label_indptr: Array,
    labels: Array,
    indptr: Array,
    pairs: Array,
    looked_at: Array,
    tally: Array,
) -> Array:
    """The mean count of each pair's labels in the person's first `looked_at` history items.

    `looked_at` never falls within a person, so one running `tally` of labels serves all pairs.
    """
    out = np.full(len(pairs), np.nan)
    for person in range(len(indptr) - 1):
        start = history_indptr[person]
        counted = start
        for row in range(indptr[person], indptr[person + 1]):
            while counted < start + looked_at[row]:
                item = history[counted]
                for cell in range(label_indptr[item], label_indptr[item + 1]):
                    tally[labels[cell]] += 1
                counted += 1
            if pairs[row, 0] >= 0:
                out[row] = (tally[pairs[row, 0]] + tally[pairs[row, 1]]) / 2
        # Clearing only what was counted is quicker than clearing every label.
        for item in history[start:counted]:
            for cell in range(label_indptr[item], label_indptr[item + 1]):
                tally[labels[cell]] = 0
    return out
