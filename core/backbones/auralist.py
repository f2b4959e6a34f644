"""Auralist (Zhang et al., 2012): a blend of accuracy, listener diversity and declustering."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.special import entr

from ..arrays import Array, ratio
from ..compiling import compiled
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..models import Fit, Options, Progress
from .base import Backbone, Search, too_many_items
from .state import State

GRAPH_ITEMS = 100


class AuralistOptions(Options, frozen=True):
    topics: Annotated[PositiveInt, Search(10, 200)] = 100
    topic_prior: Annotated[PositiveFloat, Search(0.01, 3)] = 1
    user_prior: Annotated[PositiveFloat, Search(0.003, 1)] = 0.05
    sweeps: PositiveInt = 100
    diversity: float = Field(0.03, ge=0, le=0.5)
    declustering: float = Field(0.05, ge=0, le=0.5)


class Shares(NamedTuple):
    """The weight of each ranking in the blend. They sum to 1."""

    basic: float
    diversity: float
    declustering: float


@dataclass(frozen=True)
class AuralistState(State):
    vectors: Array  # (items, topics), of unit length
    diversity: Array  # (items,)
    shares: Shares


class Auralist(Backbone):
    """score = −((1 − λ₁ − λ₂)·basic + λ₁·diversity + λ₂·declustering), each term in `ranks`.

    An item's topics θ come from LDA, with items as documents and their users as words.

    basic         the summed cosine to the history
    diversity     the entropy of the topics, less its regression on popularity
    declustering  a low `clustering` in the graph of the history's last GRAPH_ITEMS items
    """

    name = "auralist"
    title = "Auralist"
    summary = (
        "A serendipity baseline that favours items bridging separate corners of a person's taste."
    )
    options = AuralistOptions
    folds_in = True
    trade_off = ("declustering", (0.0, 0.2, 0.4))

    @classmethod
    def declines(cls, shape: Shape) -> str | None:
        return too_many_items(cls.title, shape)

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 1 + shape.rows * 2e-5

    @classmethod
    def fit(cls, data: Training, options: AuralistOptions, progress: Progress) -> Fit:
        theta = _topics(data, options, progress)
        vectors = ratio(theta, np.linalg.norm(theta, axis=1, keepdims=True), 0.0)

        # A popular item has listeners of every kind just because it has many.
        entropy = entr(theta).sum(axis=1)
        design = np.column_stack([np.ones(data.n_items), data.popularity])
        coefficients = np.linalg.lstsq(design, entropy)[0]
        diversity = entropy - design @ coefficients

        basic_share = 1 - options.diversity - options.declustering
        shares = Shares(basic_share, options.diversity, options.declustering)
        return Fit(AuralistState(vectors.astype(np.float32), diversity, shares).to_arrays())

    @cached_property
    def state(self) -> AuralistState:
        return AuralistState.from_arrays(self.arrays)

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

    def fold_in(self, histories: Histories) -> Array:
        vectors = self.state.vectors
        shares = self.state.shares
        diversity = ranks(self.state.diversity)
        scores = np.zeros((len(histories), len(vectors)), np.float32)
        for person in np.flatnonzero(histories.lengths).tolist():
            own = vectors[histories.row(person)]
            basic = ranks(vectors @ own.sum(axis=0))
            declustering = ranks(-clustering(vectors, own[-GRAPH_ITEMS:]))
            scores[person] = -(
                shares.basic * basic
                + shares.diversity * diversity
                + shares.declustering * declustering
            )
        return scores


def ranks(values: Array) -> Array:
    """The share of the values that are higher, counting equal ones as half."""
    _, index, counts = np.unique(-values, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(values))[index]


def clustering(vectors: Array, own: Array) -> Array:
    """For each item, the share of the pairs of its neighbours in `own` that are linked.

    Two items are linked, or neighbours, when their cosine exceeds the mean over the pairs of `own`.
    An item with fewer than two neighbours bridges nothing, and gets 1.
    """
    if len(own) < 2:
        return np.ones(len(vectors))
    cosines = own @ own.T
    off_diagonal = ~np.eye(len(own), dtype=bool)
    threshold = cosines[off_diagonal].mean()
    links = ((cosines > threshold) & off_diagonal).astype(np.float32)  # (own, own)
    neighbours = (own @ vectors.T > threshold).astype(np.float32)  # (own, items)
    linked_pairs = np.einsum("hi,hi->i", links @ neighbours, neighbours)
    n = neighbours.sum(axis=0)
    return ratio(linked_pairs, n * (n - 1), 1.0)


def _topics(data: Training, options: AuralistOptions, progress: Progress) -> Array:
    """θ (items, topics): the share of an item's users in each topic, by Gibbs sampling.

    Smoothing θ with its prior would make every rare item look like every history.
    """
    rng = np.random.default_rng(options.seed)
    n_users = len(data.histories)
    users = data.histories.owners
    items = data.histories.items
    topic_prior = np.float32(options.topic_prior)
    user_prior = np.float32(options.user_prior)

    # Each row has a topic, and these count the rows in each.
    topic = rng.integers(options.topics, size=len(items))
    by_item = np.zeros((data.n_items, options.topics), np.float32)
    by_user = np.zeros((n_users, options.topics), np.float32)
    np.add.at(by_item, (items, topic), 1)
    np.add.at(by_user, (users, topic), 1)

    for sweep in range(options.sweeps):
        progress(sweep / options.sweeps, f"sweep {sweep + 1}")
        totals = by_user.sum(axis=0) + n_users * user_prior
        draws = rng.random(len(topic))
        _sweep(users, items, topic, by_user, by_item, totals, topic_prior, user_prior, draws)
    return ratio(by_item, data.popularity[:, None], 0.0)


@compiled(fastmath=True, error_model="numpy")
def _sweep(
    users: Array,
    items: Array,
    topic: Array,
    by_user: Array,
    by_item: Array,
    totals: Array,
    topic_prior: float,
    user_prior: float,
    draws: Array,
) -> None:
    """Draw each row's topic anew, given those of all other rows. `draws` are uniform in [0, 1)."""
    odds = np.empty(len(totals), np.float32)
    for row in range(len(topic)):
        u = users[row]
        i = items[row]

        # Take the row out of the counts.
        t = topic[row]
        by_user[u, t] -= 1
        by_item[i, t] -= 1
        totals[t] -= 1

        total = np.float32(0)
        for t in range(len(odds)):
            odds[t] = (by_item[i, t] + topic_prior) * (by_user[u, t] + user_prior) / totals[t]
            total += odds[t]

        # The topic at which the running sum of the odds passes the draw.
        t = 0
        left = draws[row] * total - odds[0]
        while left > 0 and t < len(odds) - 1:
            t += 1
            left -= odds[t]

        topic[row] = t
        by_user[u, t] += 1
        by_item[i, t] += 1
        totals[t] += 1
