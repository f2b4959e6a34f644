"""Co-clustering of users and items (George & Merugu, 2005)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from .base import RatingBackbone, Search
from .iterative import Arrays, EpochOptions, Iterative
from .ratings import ratings_of, ratings_or, shrunk_means


class CoClusteringOptions(EpochOptions, frozen=True):
    user_clusters: Annotated[PositiveInt, Search(2, 12)] = 2
    item_clusters: Annotated[PositiveInt, Search(2, 12)] = 2
    shrink: Annotated[NonNegativeFloat, Search(0, 20)] = 3
    epochs: PositiveInt = 20


class CoClustering(Iterative, RatingBackbone):
    """rating(u, i) = block mean + (user mean − user-cluster mean) + (item mean − item-cluster mean).

    Stored as μ + b_u + b_i + d[g_u, h_i], with g and h the clusters. d is the block's mean of r − μ − b_u − b_i,
    which is the formula above on a full matrix, and its least-squares form on a sparse one. A user's or item's
    mean counts `shrink` extra ratings of μ.
    """

    name = "coclustering"
    title = "CoClustering"
    summary = "Predicts ratings from how each group of users rates each group of items."
    options = CoClusteringOptions
    folds_in = True

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 0.1 + shape.rows * 2e-6

    @classmethod
    def learn(cls, data: Training, options: CoClusteringOptions, start: Arrays | None) -> Iterator[Arrays]:
        rng, rows = np.random.default_rng(options.seed), data.histories
        users, items, ratings = rows.owners, rows.items, ratings_of(rows)
        r = ratings - ratings.mean()
        b_u = shrunk_means(users, r, len(rows), options.shrink)
        b_i = shrunk_means(items, r, data.n_items, options.shrink)
        residuals = r - b_u[users] - b_i[items]
        shape = options.user_clusters, options.item_clusters
        g, h = rng.integers(shape[0], size=len(b_u)), rng.integers(shape[1], size=len(b_i))
        fixed = {"b_u": b_u, "b_i": b_i, "scale": np.array([ratings.mean(), ratings.max(), options.shrink])}
        d = block_effects(g[users], h[items], residuals, shape)
        while True:
            g = _nearest(users, len(g), h[items], residuals, d)
            h = _nearest(items, len(h), g[users], residuals, d.T)
            d = block_effects(g[users], h[items], residuals, shape)
            yield {**fixed, "g": g, "h": h, "d": d}

    def predict(self, users: Array, items: Array) -> Array:
        b_u, b_i, g, h, d, scale = (self.arrays[name] for name in ("b_u", "b_i", "g", "h", "d", "scale"))
        return scale[0] + b_u[users] + b_i[items] + d[g[users], h[items]]

    def score(self, users: Array, histories: Histories) -> Array:
        return self._ratings(self.arrays["b_u"][users], self.arrays["g"][users])

    def fold_in(self, histories: Histories) -> Array:
        b_i, h, d, (mean, top, shrink) = (self.arrays[name] for name in ("b_i", "h", "d", "scale"))
        people, items, r = histories.owners, histories.items, ratings_or(histories, top) - mean
        b_u = shrunk_means(people, r, len(histories), shrink)
        return self._ratings(b_u, _nearest(people, len(b_u), h[items], r - b_u[people] - b_i[items], d))

    def _ratings(self, b_u: Array, g: Array) -> Array:
        by_cluster = self.arrays["scale"][0] + self.arrays["b_i"] + self.arrays["d"][:, self.arrays["h"]]
        return by_cluster.astype(np.float32)[g] + b_u.astype(np.float32)[:, None]


def block_effects(g: Array, h: Array, residuals: Array, shape: tuple[int, int]) -> Array:
    """d (user clusters, item clusters), from each row's two clusters and its residual."""
    return shrunk_means(g * shape[1] + h, residuals, shape[0] * shape[1], 0).reshape(shape)


def _nearest(owners: Array, n: int, opposite: Array, residuals: Array, d: Array) -> Array:
    """For each of `n` owners, the row of `d` with the least squared error on its residuals."""
    cells = owners.astype(np.int64) * d.shape[1] + opposite
    counts, sums = (np.bincount(cells, weights, n * d.shape[1]).reshape(n, -1) for weights in (None, residuals))
    return np.argmin(counts @ np.square(d).T - 2 * sums @ d.T, axis=1)
