"""Non-negative factorisation of the observed ratings (Luo et al., 2014)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from ..arrays import Array
from ..compiling import compiled
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from .base import RatingBackbone, Search
from .iterative import EpochOptions, Iterative
from .ratings import ShuffledRatings, ratings_or
from .state import Arrays, State

FOLD_IN_STEPS = 50


class NmfOptions(EpochOptions, frozen=True):
    factors: Annotated[PositiveInt, Search(4, 64)] = 32
    reg: Annotated[PositiveFloat, Search(0.01, 0.3)] = 0.13
    check_every: PositiveInt = 2


class PositiveScale(NamedTuple):
    """r = (rating − floor) / spread. The floor is one spread below the lowest rating, so r ≥ 1."""

    floor: float
    spread: float
    top: float


@dataclass(frozen=True)
class NmfState(State):
    p: Array  # (users, factors)
    q: Array  # (items, factors)
    typical: Array  # the mean of p, from which folding in starts
    scale: PositiveScale
    reg: np.float32


class Nmf(Iterative, RatingBackbone):
    """r̂(u, i) = p_u·q_i with p, q ≥ 0, on a `PositiveScale`.

    Each epoch updates p, over the n_u items that u rated, and then q in the same way:
        p_uf ← p_uf·Σ_i q_if·r_ui / (Σ_i q_if·r̂_ui + reg·n_u·p_uf)
    """

    name = "nmf"
    title = "NMF"
    summary = "Predicts ratings as a sum of tastes that can only add."
    options = NmfOptions
    folds_in = True

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 1 + shape.rows * 1e-5

    @classmethod
    def learn(cls, data: Training, options: NmfOptions, start: Arrays | None) -> Iterator[Arrays]:
        rng = np.random.default_rng(options.seed)
        rows = ShuffledRatings.of(data.histories, rng)
        lift = 1 - rows.z.min()
        r = rows.z + lift
        floor = rows.scale.mean - lift * rows.scale.spread
        scale = PositiveScale(*np.array([floor, rows.scale.spread, rows.scale.top], np.float32))
        reg = np.float32(options.reg)

        # Factors of this mean size make the first estimates average the mean rating.
        size = np.sqrt(r.mean() / options.factors)
        p = (rng.uniform(0, 2, (len(data.histories), options.factors)) * size).astype(np.float32)
        q = (rng.uniform(0, 2, (data.n_items, options.factors)) * size).astype(np.float32)
        while True:
            # A user or item without ratings is taken to be average.
            _update(rows.users, rows.items, r, p, q, reg)
            p[data.histories.lengths == 0] = p.mean(axis=0)
            _update(rows.items, rows.users, r, q, p, reg)
            q[data.popularity == 0] = q.mean(axis=0)
            yield NmfState(p, q, p.mean(axis=0), scale, reg).to_arrays()

    @cached_property
    def state(self) -> NmfState:
        return NmfState.from_arrays(self.arrays)

    def predict(self, users: Array, items: Array) -> Array:
        state = self.state
        r = np.einsum("nf,nf->n", state.p[users], state.q[items])
        return state.scale.floor + state.scale.spread * r

    def score(self, users: Array, histories: Histories) -> Array:
        return self._ratings(self.state.p[users])

    def fold_in(self, histories: Histories) -> Array:
        """The updates of p alone, with q held still."""
        histories = histories.rated()
        state = self.state
        ratings = ratings_or(histories, state.scale.top)
        r = np.maximum(0, (ratings - state.scale.floor) / state.scale.spread).astype(np.float32)
        p = np.tile(np.array(state.typical), (len(histories), 1))
        people = histories.owners.astype(np.int32)
        # A copy with one row for each rating: Numba compiles anew for a read-only, mapped array.
        q = state.q[histories.items]
        rows_of_q = np.arange(len(r), dtype=np.int32)
        for _ in range(FOLD_IN_STEPS):
            _update(people, rows_of_q, r, p, q, state.reg)
        return self._ratings(p)

    def _ratings(self, p: Array) -> Array:
        scale = self.state.scale
        return scale.floor + (scale.spread * p) @ self.state.q.T


@compiled(fastmath=True)
def _update(users: Array, items: Array, r: Array, p: Array, q: Array, reg: float) -> None:
    """One multiplicative update of the rows of p that have ratings. Swap the sides to update q."""
    numerator = np.zeros_like(p)
    denominator = np.zeros_like(p)
    for row in range(len(r)):
        u = users[row]
        i = items[row]
        estimate = np.float32(0)
        for f in range(p.shape[1]):
            estimate += p[u, f] * q[i, f]
        for f in range(p.shape[1]):
            numerator[u, f] += q[i, f] * r[row]
            denominator[u, f] += q[i, f] * estimate + reg * p[u, f]
    for u in range(len(p)):
        for f in range(p.shape[1]):
            if denominator[u, f] > 0:
                p[u, f] *= numerator[u, f] / denominator[u, f]
