"""What the rating backbones share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array, ratio
from ..data.histories import Histories
from ..errors import Unavailable


def ratings_of(rows: Histories) -> Array:
    if rows.ratings is None:
        raise Unavailable("This model predicts ratings, and this data has none.")
    return rows.ratings


def ratings_or(rows: Histories, top: float) -> Array:
    """The ratings of histories to fold in. An imagined person's picks count as rated `top`."""
    if rows.ratings is None:
        return np.full(len(rows.items), top)
    return rows.ratings


def shrunk_means(groups: Array, values: Array, n: int, shrink: float) -> Array:
    """The mean of each of `n` groups, counting `shrink` extra zeros. An empty group has 0."""
    sums = np.bincount(groups, weights=values, minlength=n)
    counts = np.bincount(groups, minlength=n)
    return ratio(sums, counts + shrink, 0.0)


def penalties(reg: float, shrink: float, counts: Array) -> Array:
    """The L2 penalty at each rating of an item that has `counts` of them: reg + shrink / count.

    Without `shrink`, an item with a few top ratings is trusted as much as one with a thousand.
    """
    return (reg + shrink / np.maximum(counts, 1)).astype(np.float32)


class Scale(NamedTuple):
    """Models learn z = (rating − mean) / spread, so one set of defaults suits any rating scale."""

    mean: float
    spread: float
    top: float
    """The highest rating."""

    def standardise(self, ratings: Array) -> Array:
        return (ratings - self.mean) / self.spread

    def restore(self, z: Array) -> Array:
        return self.mean + self.spread * z

    def in_float32(self) -> "Scale":
        """As a model stores it, so that scores stay float32."""
        return Scale(*np.array(self, np.float32))


@dataclass(frozen=True)
class ShuffledRatings:
    """The training rows in a random order, with standardised ratings z."""

    users: Array
    items: Array
    z: Array
    scale: Scale

    @classmethod
    def of(cls, histories: Histories, rng: np.random.Generator) -> "ShuffledRatings":
        order = rng.permutation(len(histories.items))
        ratings = ratings_of(histories)[order]
        scale = Scale(mean=ratings.mean(), spread=ratings.std() or 1.0, top=ratings.max())
        return cls(
            users=histories.owners[order].astype(np.int32),
            items=histories.items[order],
            z=scale.standardise(ratings).astype(np.float32),
            scale=scale,
        )
