"""User-based nearest neighbours on baseline residuals (Koren, 2010)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt
from scipy import sparse

from ..arrays import Array
from ..compiling import compiled
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from ..data.panel import PANEL
from ..models import Fit, Options, Progress
from .base import RatingBackbone, Search
from .ratings import Scale, ShuffledRatings, ratings_of, ratings_or, shrunk_means
from .state import State

BIAS_PASSES = 10
USER_SHRINK = 5
ITEM_SHRINK = 5


class KnnOptions(Options, frozen=True):
    k: Annotated[PositiveInt, Search(5, 200)] = 40
    shrink: Annotated[NonNegativeFloat, Search(0, 100)] = 10
    damping: Annotated[NonNegativeFloat, Search(0, 5)] = 1


class Neighbourhood(NamedTuple):
    """The options that apply when scoring."""

    k: float
    shrink: float
    damping: float


@dataclass(frozen=True)
class KnnState(State):
    b_u: Array  # (users,)
    b_i: Array  # (items,)
    scale: Scale
    settings: Neighbourhood
    # The residuals e in compressed rows, by user,
    indptr: Array
    items: Array
    e: Array
    # and again by item.
    item_indptr: Array
    raters: Array
    item_e: Array


class Knn(RatingBackbone):
    """z(u, i) = b_u + b_i + Σ_v s_uv·e_vi / (damping + Σ_v s_uv).

    The sums run over the k most similar users v who rated i, and e = z − b_u − b_i. With n items
    rated by both and a mean squared difference msd of their e, s_uv = n / (n + shrink) / (1 + msd).
    Similarities are found when asked for, so no users × users matrix exists.
    """

    name = "knn"
    title = "KNN"
    summary = "Predicts ratings from the most similar people who rated the item."
    options = KnnOptions
    folds_in = True

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        # Nearly all of the work is done when a user is scored, so scoring the panel is included.
        return 1 + shape.rows * (1e-6 + min(shape.users, PANEL) * 3e-9)

    @classmethod
    def fit(cls, data: Training, options: KnnOptions, progress: Progress) -> Fit:
        histories = data.histories
        users = histories.owners
        items = histories.items
        n_users = len(histories)
        rng = np.random.default_rng(options.seed)
        scale = ShuffledRatings.of(histories, rng).scale.in_float32()
        z = scale.standardise(ratings_of(histories))

        # Alternating least squares for the two biases.
        b_u = np.zeros(n_users)
        for done in range(BIAS_PASSES):
            progress(done / BIAS_PASSES, "baselines")
            b_i = shrunk_means(items, z - b_u[users], data.n_items, ITEM_SHRINK)
            b_u = shrunk_means(users, z - b_i[items], n_users, USER_SHRINK)

        e = (z - b_u[users] - b_i[items]).astype(np.float32)
        by_user = sparse.csr_array((e, items, histories.indptr), shape=(n_users, data.n_items))
        by_item = by_user.tocsc()
        state = KnnState(
            b_u=b_u,
            b_i=b_i,
            scale=scale,
            settings=Neighbourhood(options.k, options.shrink, options.damping),
            indptr=histories.indptr,
            items=items,
            e=e,
            item_indptr=by_item.indptr,
            raters=by_item.indices,
            item_e=by_item.data,
        )
        return Fit(state.to_arrays())

    @cached_property
    def state(self) -> KnnState:
        return KnnState.from_arrays(self.arrays)

    def predict(self, users: Array, items: Array) -> Array:
        state = self.state
        ratings = np.empty(len(users), np.float32)
        for user in np.unique(users).tolist():
            own = slice(state.indptr[user], state.indptr[user + 1])
            of_all_items = self._ratings(state.items[own], state.e[own], state.b_u[user])
            asked = users == user
            ratings[asked] = of_all_items[items[asked]]
        return ratings

    def score(self, users: Array, histories: Histories) -> Array:
        return self.fold_in(histories)

    def fold_in(self, histories: Histories) -> Array:
        histories = histories.rated()
        state = self.state
        z = state.scale.standardise(ratings_or(histories, state.scale.top))
        above_item = z - state.b_i[histories.items]
        # Unrated picks say nothing of how kindly a person rates, so their b_u stays 0.
        b_u = np.zeros(len(histories))
        if histories.ratings is not None:
            b_u = shrunk_means(histories.owners, above_item, len(histories), USER_SHRINK)
        e = (above_item - b_u[histories.owners]).astype(np.float32)

        scores = np.empty((len(histories), len(state.b_i)), np.float32)
        for person in range(len(histories)):
            own = slice(histories.indptr[person], histories.indptr[person + 1])
            scores[person] = self._ratings(histories.items[own], e[own], b_u[person])
        return scores

    def _ratings(self, items: Array, e: Array, b_u: float) -> Array:
        """Every item's rating, for one person with residuals `e` on `items`."""
        state = self.state
        k, shrink, damping = state.settings
        shared, squares = _overlaps(
            items, e, state.item_indptr, state.raters, state.item_e, len(state.b_u)
        )
        neighbours = np.flatnonzero(shared)
        n = shared[neighbours]
        msd = squares[neighbours] / n
        s = n / (n + shrink) / (1 + msd)

        order = np.argsort(-s, kind="stable")
        votes, weights = _votes(
            neighbours[order], s[order], state.indptr, state.items, state.e, len(state.b_i), int(k)
        )
        # Without damping, an item that no neighbour rated would be 0 / 0.
        shift = votes / np.maximum(weights + damping, 1e-12)
        return state.scale.restore(b_u + state.b_i + shift)


@compiled()
def _overlaps(
    items: Array, e: Array, indptr: Array, raters: Array, item_e: Array, n_users: int
) -> tuple[Array, Array]:
    """For every user: how many of `items` they rated, and Σ (their residual − `e`)² on those."""
    shared = np.zeros(n_users)
    squares = np.zeros(n_users)
    for row in range(len(items)):
        item = items[row]
        for at in range(indptr[item], indptr[item + 1]):
            shared[raters[at]] += 1
            squares[raters[at]] += (e[row] - item_e[at]) ** 2
    return shared, squares


@compiled()
def _votes(
    neighbours: Array, s: Array, indptr: Array, items: Array, e: Array, n_items: int, k: int
) -> tuple[Array, Array]:
    """Σ s·e and Σ s for every item, over its k nearest raters. `neighbours` come nearest first."""
    votes = np.zeros(n_items)
    weights = np.zeros(n_items)
    n_votes = np.zeros(n_items)
    for rank in range(len(neighbours)):
        user = neighbours[rank]
        for at in range(indptr[user], indptr[user + 1]):
            item = items[at]
            if n_votes[item] < k:
                n_votes[item] += 1
                votes[item] += s[rank] * e[at]
                weights[item] += s[rank]
    return votes, weights
