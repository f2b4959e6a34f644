"""User-based nearest neighbours on baseline residuals (Koren, 2010)."""

from typing import Annotated

import numpy as np
from numba import njit
from pydantic import NonNegativeFloat, PositiveInt
from scipy import sparse

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..data.panel import PANEL
from ..models import Fit, Options, Progress
from .base import RatingBackbone, Search
from .ratings import Triples, ratings_of, ratings_or, shrunk_means

PASSES = 10
USER_SHRINK = 5
ITEM_SHRINK = 5


class KnnOptions(Options, frozen=True):
    k: Annotated[PositiveInt, Search(5, 200)] = 40
    shrink: Annotated[NonNegativeFloat, Search(0, 100)] = 10
    damping: Annotated[NonNegativeFloat, Search(0, 5)] = 1


class Knn(RatingBackbone):
    """z(u, i) = b_u + b_i + Σ_v s_uv·e_vi / (damping + Σ_v s_uv), over the k most similar users v who rated i.

    e = z − b_u − b_i. With n items rated by both and a mean squared difference msd of their e,
    s_uv = n / (n + shrink) / (1 + msd). Similarities are found when asked for, so no users × users matrix exists.
    """

    name = "knn"
    title = "KNN"
    summary = "Predicts ratings from the most similar people who rated the item."
    options = KnnOptions
    folds_in = True

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        """Nearly all of the work is done when a user is scored, so the time for a panel of them is included."""
        return 1 + shape.rows * (1e-6 + min(shape.users, PANEL) * 3e-9)

    @classmethod
    def fit(cls, data: Training, options: KnnOptions, progress: Progress) -> Fit:
        rows = data.histories
        scale = Triples.of(rows, np.random.default_rng(options.seed)).scale
        z = (ratings_of(rows) - scale[0]) / scale[1]
        b_u = np.zeros(len(rows))
        for done in range(PASSES):
            progress(done / PASSES, "baselines")
            b_i = shrunk_means(rows.items, z - b_u[rows.owners], data.n_items, ITEM_SHRINK)
            b_u = shrunk_means(rows.owners, z - b_i[rows.items], len(rows), USER_SHRINK)
        e = (z - b_u[rows.owners] - b_i[rows.items]).astype(np.float32)
        by_item = sparse.csr_array(
            (e, rows.items, rows.indptr), shape=(len(rows), data.n_items)
        ).tocsc()
        return Fit(
            {
                "b_u": b_u,
                "b_i": b_i,
                "scale": scale,
                "settings": np.array([options.k, options.shrink, options.damping]),
                "indptr": rows.indptr,
                "items": rows.items,
                "e": e,
                "item_indptr": by_item.indptr,
                "raters": by_item.indices,
                "item_e": by_item.data,
            }
        )

    def predict(self, users: Array, items: Array) -> Array:
        b_u, indptr, rated, e = (self.arrays[name] for name in ("b_u", "indptr", "items", "e"))
        ratings = np.empty(len(users), np.float32)
        for user in np.unique(users).tolist():
            own, asked = slice(*indptr[user : user + 2]), users == user
            ratings[asked] = self._ratings(rated[own], e[own], b_u[user])[items[asked]]
        return ratings

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

    def fold_in(self, histories: Histories) -> Array:
        b_i, (mean, spread, top) = self.arrays["b_i"], self.arrays["scale"]
        z = (ratings_or(histories, top) - mean) / spread - b_i[histories.items]
        b_u = shrunk_means(histories.owners, z, len(histories), USER_SHRINK) * (
            histories.ratings is not None
        )
        e = (z - b_u[histories.owners]).astype(np.float32)
        scores = np.empty((len(histories), len(b_i)), np.float32)
        for person in range(len(histories)):
            own = slice(*histories.indptr[person : person + 2])
            scores[person] = self._ratings(histories.items[own], e[own], b_u[person])
        return scores

    def _ratings(self, items: Array, e: Array, b_u: float) -> Array:
        a, (k, shrink, damping), (mean, spread, _) = (
            self.arrays,
            self.arrays["settings"],
            self.arrays["scale"],
        )
        n, squares = _overlaps(items, e, a["item_indptr"], a["raters"], a["item_e"], len(a["b_u"]))
        others = np.flatnonzero(n)
        n = n[others]
        s = n / (n + shrink) / (1 + squares[others] / n)
        order = np.argsort(-s, kind="stable")
        votes, weights = _votes(
            others[order], s[order], a["indptr"], a["items"], a["e"], len(a["b_i"]), int(k)
        )
        return mean + spread * (b_u + a["b_i"] + votes / np.maximum(weights + damping, 1e-12))


@njit(cache=True, nogil=True)
def _overlaps(
    items: Array, e: Array, indptr: Array, raters: Array, item_e: Array, n_users: int
) -> tuple[Array, Array]:
    """For every user: how many of `items` they rated, and the sum of their squared differences from `e`."""
    n, squares = np.zeros(n_users), np.zeros(n_users)
    for row in range(len(items)):
        for at in range(indptr[items[row]], indptr[items[row] + 1]):
            n[raters[at]] += 1
            squares[raters[at]] += (e[row] - item_e[at]) ** 2
    return n, squares


@njit(cache=True, nogil=True)
def _votes(
    others: Array, s: Array, indptr: Array, items: Array, e: Array, n_items: int, k: int
) -> tuple[Array, Array]:
    """Σ s·e and Σ s for every item. `others` come nearest first, so an item's first k raters are its k nearest."""
    votes, weights, heard = np.zeros(n_items), np.zeros(n_items), np.zeros(n_items)
    for place in range(len(others)):
        for at in range(indptr[others[place]], indptr[others[place] + 1]):
            item = items[at]
            if heard[item] < k:
                heard[item] += 1
                votes[item] += s[place] * e[at]
                weights[item] += s[place]
    return votes, weights
