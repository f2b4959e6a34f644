"""Co-clustering of users and items (George & Merugu, 2005)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..models import Fit, Options, Progress
from .base import RatingBackbone, Search
from .ratings import ratings_of, ratings_or, shrunk_means
from .state import State
from .validation import Validation

CLUSTERS = (2, 3, 4, 6)


class CoClusteringOptions(Options, frozen=True):
    clusters: PositiveInt | None = Field(
        None, description="Of users, and of items. By default, chosen on validation."
    )
    shrink: Annotated[NonNegativeFloat, Search(0, 20)] = 3
    epochs: PositiveInt = 15


class Centring(NamedTuple):
    """What is needed to find the bias of a new person."""

    mean: float  # μ
    top: float
    shrink: float


@dataclass(frozen=True)
class ClusterState(State):
    b_u: Array  # (users,)
    b_i: Array  # (items,)
    g: Array  # each user's cluster
    h: Array  # each item's cluster
    d: Array  # (user clusters, item clusters)
    scale: Centring


class CoClustering(RatingBackbone):
    """rating(u, i) = μ + b_u + b_i + d[g_u, h_i], with g and h the clusters of users and items.

    d is a block's mean of rating − μ − b_u − b_i. On a full matrix that gives the published
        block mean + (user mean − user-cluster mean) + (item mean − item-cluster mean),
    and on a sparse one its least-squares form. A user's or item's mean counts `shrink` extra
    ratings of μ.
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
        validation = Validation.of(data, of_ratings=True, seed=options.seed)
        if options.clusters or not len(validation):
            k = options.clusters or CLUSTERS[0]
            return Fit(_cluster(data, k, options).to_arrays())

        errors: dict[int, float] = {}
        for k in CLUSTERS:
            progress(len(errors) / (len(CLUSTERS) + 1), f"{k} × {k} clusters")
            model = cls(_cluster(validation.rest, k, options).to_arrays())
            errors[k] = validation.evaluate(model)
        best = min(errors, key=lambda k: errors[k])
        state = _cluster(data, best, options)
        return Fit(state.to_arrays(), list(errors.items()), "RMSE by number of clusters")

    @cached_property
    def state(self) -> ClusterState:
        return ClusterState.from_arrays(self.arrays)

    def predict(self, users: Array, items: Array) -> Array:
        state = self.state
        block_effect = state.d[state.g[users], state.h[items]]
        return state.scale.mean + state.b_u[users] + state.b_i[items] + block_effect

    def score(self, users: Array, histories: Histories) -> Array:
        return self._ratings(self.state.b_u[users], self.state.g[users])

    def fold_in(self, histories: Histories) -> Array:
        histories = histories.rated()
        state = self.state
        people = histories.owners
        items = histories.items
        centred = ratings_or(histories, state.scale.top) - state.scale.mean
        # Unrated picks say nothing of how kindly a person rates, so their b_u stays 0. Otherwise
        # it would explain them all, and leave nothing by which to choose a cluster.
        b_u = np.zeros(len(histories))
        if histories.ratings is not None:
            b_u = shrunk_means(people, centred, len(histories), state.scale.shrink)
        residuals = centred - b_u[people] - state.b_i[items]
        g = _best_clusters(people, len(histories), state.h[items], residuals, state.d)
        return self._ratings(b_u, g)

    def _ratings(self, b_u: Array, g: Array) -> Array:
        state = self.state
        by_user_cluster = state.scale.mean + state.b_i + state.d[:, state.h]
        return by_user_cluster.astype(np.float32)[g] + b_u.astype(np.float32)[:, None]


def _cluster(data: Training, k: int, options: CoClusteringOptions) -> ClusterState:
    """From k × k random clusters, move the users and the items in turn to their best ones."""
    rng = np.random.default_rng(options.seed)
    n_users = len(data.histories)
    users = data.histories.owners
    items = data.histories.items
    ratings = ratings_of(data.histories)
    centred = ratings - ratings.mean()
    b_u = shrunk_means(users, centred, n_users, options.shrink)
    b_i = shrunk_means(items, centred, data.n_items, options.shrink)
    residuals = centred - b_u[users] - b_i[items]

    def block_effects(g: Array, h: Array) -> Array:
        blocks = g[users] * k + h[items]
        return shrunk_means(blocks, residuals, k * k, shrink=0).reshape(k, k)

    g = rng.integers(k, size=n_users)
    h = rng.integers(k, size=data.n_items)
    for _ in range(options.epochs):
        g = _best_clusters(users, n_users, h[items], residuals, block_effects(g, h))
        h = _best_clusters(items, data.n_items, g[users], residuals, block_effects(g, h).T)
    centring = Centring(ratings.mean(), ratings.max(), options.shrink)
    return ClusterState(b_u, b_i, g, h, block_effects(g, h), centring)


def _best_clusters(
    users: Array, n_users: int, item_clusters: Array, residuals: Array, d: Array
) -> Array:
    """For each user, the row of `d` with the least squared error. Swap the sides for items.

    `users`, `item_clusters` and `residuals` have an entry for each rating.
    """
    k = d.shape[1]
    cells = users.astype(np.int64) * k + item_clusters
    counts = np.bincount(cells, minlength=n_users * k).reshape(n_users, k)
    sums = np.bincount(cells, weights=residuals, minlength=n_users * k).reshape(n_users, k)
    # Σ (residual − d)², less Σ residual², which is the same in every cluster.
    errors = counts @ np.square(d).T - 2 * sums @ d.T
    return np.argmin(errors, axis=1)
