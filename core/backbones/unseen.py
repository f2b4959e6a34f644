"""Negative examples."""

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.histories import Histories


class Unseen:
    """Draws items that a user does not have, uniformly and without rejection.

    A user's r-th unseen item is r plus the number of their own items that have at most r unseen ones below them.
    """

    def __init__(self, rows: Histories, n_items: int) -> None:
        self.indptr, self.n_items = rows.indptr, n_items
        self.counts = n_items - rows.lengths
        self.keys = np.sort(rows.owners * n_items + rows.items) - arrays.places(rows.indptr)

    def draw(self, users: Array, rng: np.random.Generator) -> Array:
        """One item for each of `users`; quickest when they are sorted. Someone who has every item gets the last."""
        r = (rng.random(users.shape) * self.counts[users]).astype(np.int64)
        below = (
            np.searchsorted(self.keys, users * self.n_items + r, side="right") - self.indptr[users]
        )
        return np.minimum(r + below, self.n_items - 1)
