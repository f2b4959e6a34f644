"""Negative examples."""

import numpy as np

from .. import arrays
from ..arrays import Array
from ..data.histories import Histories


class NegativeSampler:
    """Draws items that a user does not have, uniformly and without rejection.

    A user's r-th unseen item is r plus the number of their own items that have at most r unseen
    ones below them.
    """

    def __init__(self, histories: Histories, n_items: int) -> None:
        self.indptr = histories.indptr
        self.n_items = n_items
        self.n_unseen = n_items - histories.lengths
        # For each own item, user·n_items + the number of unseen items below it. These ascend, so
        # one binary search serves all users.
        pairs = np.sort(histories.owners * n_items + histories.items)
        self.keys = pairs - arrays.places(histories.indptr)

    def draw(self, users: Array, rng: np.random.Generator) -> Array:
        """One item for each of `users`. Quickest when they are sorted."""
        r = (rng.random(users.shape) * self.n_unseen[users]).astype(np.int64)
        position = np.searchsorted(self.keys, users * self.n_items + r, side="right")
        own_below = position - self.indptr[users]
        # Someone who has every item gets the last.
        return np.minimum(r + own_below, self.n_items - 1)
