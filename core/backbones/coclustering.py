"""Co-clustering of users and items (George & Merugu, 2005)."""

from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..models import Fit, Options, Progress
from .base import RatingBackbone, Search
from .ratings import ratings_of, ratings_or, shrunk_means
from .validation import Validation

CLUSTERS = (2, 3, 4, 6)


class CoClusteringOptions(Options, frozen=True):
    clusters: PositiveInt | None = Field(
        None, description="Of users, and of items. By default, chosen on validation."
    )
    shrink: Annotated[NonNegativeFloat, Search(0, 20)] = 3
    epochs: PositiveInt = 15


class CoClustering(RatingBackbone):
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
        return 0.1 + shape.rows * 5e-6

    @classmethod
    def fit(cls, data: Training, options: CoClusteringOptions, progress: Progress) -> Fit:
        validation = Validation.of(data, True, options.seed)
        if options.clusters or not len(validation):
            return Fit(_cluster(data, options.clusters or CLUSTERS[0], options))
        errors: dict[int, float] = {}
        for k in CLUSTERS:
            progress(len(errors) / (len(CLUSTERS) + 1), f"{k} × {k} clusters")
            errors[k] = validation.judge(cls(_cluster(validation.rest, k, options)))
        best = min(errors, key=errors.__getitem__)
        return Fit(
            _cluster(data, best, options), list(errors.items()), "RMSE by number of clusters"
        )

    def predict(self, users: Array, items: Array) -> Array:
        b_u, b_i, g, h, d, scale = (
            self.arrays[name] for name in ("b_u", "b_i", "g", "h", "d", "scale")
        )
        return scale[0] + b_u[users] + b_i[items] + d[g[users], h[items]]

    def score(self, users: Array, histories: Histories) -> Array:
        return self._ratings(self.arrays["b_u"][users], self.arrays["g"][users])

    def fold_in(self, histories: Histories) -> Array:
        b_i, h, d, (mean, top, shrink) = (self.arrays[name] for name in ("b_i", "h", "d", "scale"))
        people, items, r = histories.owners, histories.items, ratings_or(histories, top) - mean
        b_u = shrunk_means(people, r, len(histories), shrink)
        return self._ratings(
            b_u, _nearest(people, len(b_u), h[items], r - b_u[people] - b_i[items], d)
        )

    def _ratings(self, b_u: Array, g: Array) -> Array:
        by_cluster = (
            self.arrays["scale"][0] + self.arrays["b_i"] + self.arrays["d"][:, self.arrays["h"]]
        )
        return by_cluster.astype(np.float32)[g] + b_u.astype(np.float32)[:, None]


def _cluster(data: Training, k: int, options: CoClusteringOptions) -> dict[str, Array]:
    """From random clusters, move each user, then each item, to the cluster with the least squared error."""
    rng, rows = np.random.default_rng(options.seed), data.histories
    users, items, ratings = rows.owners, rows.items, ratings_of(rows)
    r = ratings - ratings.mean()
    b_u = shrunk_means(users, r, len(rows), options.shrink)
    b_i = shrunk_means(items, r, data.n_items, options.shrink)
    residuals = r - b_u[users] - b_i[items]

    def block_effects() -> Array:
        return shrunk_means(g[users] * k + h[items], residuals, k * k, 0).reshape(k, k)

    g, h = rng.integers(k, size=len(b_u)), rng.integers(k, size=len(b_i))
    for _ in range(options.epochs):
        g = _nearest(users, len(g), h[items], residuals, block_effects())
        h = _nearest(items, len(h), g[users], residuals, block_effects().T)
    scale = np.array([ratings.mean(), ratings.max(), options.shrink])
    return {"b_u": b_u, "b_i": b_i, "g": g, "h": h, "d": block_effects(), "scale": scale}


def _nearest(owners: Array, n: int, opposite: Array, residuals: Array, d: Array) -> Array:
    """For each of `n` owners, the row of `d` with the least squared error on its residuals."""
    cells = owners.astype(np.int64) * d.shape[1] + opposite
    counts, sums = (
        np.bincount(cells, weights, n * d.shape[1]).reshape(n, -1) for weights in (None, residuals)
    )
    return np.argmin(counts @ np.square(d).T - 2 * sums @ d.T, axis=1)
