"""Auralist (Zhang et al., 2012): a blend of rankings for accuracy, listener diversity and declustering."""

from typing import Annotated

import numpy as np
from numba import njit
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.special import entr

from ..arrays import Array, ratio
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..models import Fit, Options, Progress
from .base import Backbone, Search
from .wide import too_wide

GRAPH_ITEMS = 100


class AuralistOptions(Options, frozen=True):
    topics: Annotated[PositiveInt, Search(10, 200)] = 100
    topic_prior: Annotated[PositiveFloat, Search(0.01, 3)] = 1
    user_prior: Annotated[PositiveFloat, Search(0.003, 1)] = 0.05
    sweeps: PositiveInt = 100
    diversity: float = Field(0.03, ge=0, le=0.5)
    declustering: float = Field(0.05, ge=0, le=0.5)


class Auralist(Backbone):
    """score = −((1 − λ₁ − λ₂)·basic + λ₁·diversity + λ₂·declustering) / items, each term a rank with the best first.

    An item's topics come from LDA, with items as documents and their users as words. Basic is the summed cosine
    to the history. Diversity is the entropy of the topics, less its regression on popularity. Declustering prefers
    a low `clustering` in the graph of the history's last GRAPH_ITEMS items.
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
        return too_wide(cls.title, shape)

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 1 + shape.rows * 2e-5

    @classmethod
    def fit(cls, data: Training, options: AuralistOptions, progress: Progress) -> Fit:
        theta = _topics(data, options, progress)
        entropy = entr(theta).sum(axis=1)
        design = np.c_[np.ones(data.n_items), data.popularity]
        return Fit(
            {
                "vectors": ratio(theta, np.linalg.norm(theta, axis=1, keepdims=True), 0.0).astype(
                    np.float32
                ),
                "diversity": entropy - design @ np.linalg.lstsq(design, entropy)[0],
                "shares": np.array(
                    [
                        1 - options.diversity - options.declustering,
                        options.diversity,
                        options.declustering,
                    ]
                ),
            }
        )

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

    def fold_in(self, histories: Histories) -> Array:
        vectors, shares = self.arrays["vectors"], self.arrays["shares"]
        scores = np.zeros((len(histories), len(vectors)), np.float32)
        diversity = ranks(self.arrays["diversity"])
        for person in np.flatnonzero(histories.lengths).tolist():
            own = vectors[histories.row(person)]
            basic, bridging = (
                ranks(vectors @ own.sum(axis=0)),
                ranks(-clustering(vectors, own[-GRAPH_ITEMS:])),
            )
            scores[person] = -(shares[0] * basic + shares[1] * diversity + shares[2] * bridging)
        return scores


def ranks(values: Array) -> Array:
    """The share of the values that are higher, counting equal ones as half."""
    _, index, counts = np.unique(-values, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(values))[index]


def clustering(vectors: Array, own: Array) -> Array:
    """For each item, the linked share of the pairs among its neighbours in `own`; 1 with fewer than two.

    Two items are linked, or neighbours, when their cosine exceeds the mean over the pairs of `own`.
    """
    if len(own) < 2:
        return np.ones(len(vectors))
    cosines, apart = own @ own.T, ~np.eye(len(own), dtype=bool)
    threshold = cosines[apart].mean()
    links = ((cosines > threshold) & apart).astype(np.float32)
    near = (own @ vectors.T > threshold).astype(np.float32)
    n = near.sum(axis=0)
    return ratio(np.einsum("hi,hi->i", links @ near, near), n * (n - 1), 1.0)


def _topics(data: Training, options: AuralistOptions, progress: Progress) -> Array:
    """θ (items, topics): the share of an item's users in each topic, after collapsed Gibbs sampling.

    Smoothing θ with its prior would make every rare item look like every history.
    """
    rng, rows = np.random.default_rng(options.seed), data.histories
    topic = rng.integers(options.topics, size=len(rows.items))
    by_item, by_user = (
        np.zeros((n, options.topics), np.float32) for n in (data.n_items, len(rows))
    )
    np.add.at(by_item, (rows.items, topic), 1)
    np.add.at(by_user, (rows.owners, topic), 1)
    priors = np.float32(options.topic_prior), np.float32(options.user_prior)
    for sweep in range(options.sweeps):
        progress(sweep / options.sweeps, f"sweep {sweep + 1}")
        totals = by_user.sum(axis=0) + len(rows) * priors[1]
        _sweep(
            rows.owners,
            rows.items,
            topic,
            by_user,
            by_item,
            totals,
            *priors,
            rng.random(len(topic)),
        )
    return ratio(by_item, data.popularity[:, None], 0.0)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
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
    odds = np.empty(len(totals), np.float32)
    for row in range(len(topic)):
        u, i, t = users[row], items[row], topic[row]
        by_user[u, t] -= 1
        by_item[i, t] -= 1
        totals[t] -= 1
        total = np.float32(0)
        for t in range(len(odds)):
            odds[t] = (by_item[i, t] + topic_prior) * (by_user[u, t] + user_prior) / totals[t]
            total += odds[t]
        t, left = 0, draws[row] * total - odds[0]
        while left > 0 and t < len(odds) - 1:
            t += 1
            left -= odds[t]
        topic[row] = t
        by_user[u, t] += 1
        by_item[i, t] += 1
        totals[t] += 1
