"""What the rating backbones share."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, ratio
from ..data.histories import Histories
from ..errors import Unavailable


def ratings_of(rows: Histories) -> Array:
    if rows.ratings is None:
        raise Unavailable("This model predicts ratings, and this data has none.")
    return rows.ratings


def ratings_or(rows: Histories, top: float) -> Array:
    """The ratings of histories to fold in. An item that was picked but not rated counts as rated `top`."""
    return (
        np.full(len(rows.items), top)
        if rows.ratings is None
        else np.nan_to_num(rows.ratings, nan=top)
    )


def shrunk_means(groups: Array, values: Array, n: int, shrink: float) -> Array:
    """The mean of each of `n` groups, counting `shrink` extra zeros. An empty group has 0."""
    return ratio(np.bincount(groups, values, n), np.bincount(groups, minlength=n) + shrink, 0.0)


def penalties(reg: float, shrink: float, counts: Array) -> Array:
    """The L2 penalty per row of something with `counts` rows: `reg`, and its share of one `shrink` in all.

    Without that part, an item with a few top ratings is trusted as much as one with a thousand.
    """
    return (reg + shrink / np.maximum(counts, 1)).astype(np.float32)


@dataclass(frozen=True)
class Triples:
    """Shuffled rows. z = (rating − mean) / spread, so that one set of defaults suits stars, tens and percents."""

    users: Array
    items: Array
    z: Array
    mean: float
    spread: float
    top: float

    @classmethod
    def of(cls, rows: Histories, rng: np.random.Generator) -> "Triples":
        order = rng.permutation(len(rows.items))
        ratings = ratings_of(rows)[order]
        mean, spread = ratings.mean(), ratings.std() or 1.0
        z = ((ratings - mean) / spread).astype(np.float32)
        return cls(
            rows.owners[order].astype(np.int32), rows.items[order], z, mean, spread, ratings.max()
        )

    @property
    def scale(self) -> Array:
        """(mean, spread, top), as a model stores it."""
        return np.array([self.mean, self.spread, self.top], np.float32)
