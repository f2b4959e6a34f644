"""Scoring and folding in for rating models that come down to biases and a dot product."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Shape
from ..data.histories import Histories
from .base import RatingBackbone
from .ratings import Scale, ratings_or
from .state import State


@dataclass(frozen=True)
class FactorState(State):
    p: Array  # (users, factors)
    q: Array  # (items, factors)
    b_u: Array  # (users,)
    b_i: Array  # (items,)
    scale: Scale
    reg: np.float32  # the penalty on a user, kept for folding in


class BiasedFactors(RatingBackbone):
    """rating(u, i) = mean + spread·(b_u + b_i + p_u·q_i)."""

    folds_in = True

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        # On small data, factors that start near 0 do nothing for many epochs. That must not pass
        # for the end of learning.
        return {"patience": int(np.clip(2e6 / shape.rows, 10, 50))}

    @cached_property
    def state(self) -> FactorState:
        return FactorState.from_arrays(self.arrays)

    def predict(self, users: Array, items: Array) -> Array:
        state = self.state
        dot = np.einsum("nf,nf->n", state.p[users], state.q[items])
        return state.scale.restore(state.b_u[users] + state.b_i[items] + dot)

    def score(self, users: Array, histories: Histories) -> Array:
        return self._ratings(self.state.p[users], self.state.b_u[users])

    def fold_in(self, histories: Histories) -> Array:
        """The training loss, minimised exactly over (p_u, b_u) as a ridge regression.

        (AᵀA + reg·n·I)·[p_u ; b_u] = Aᵀ(z − b_i), where A has a row [q_i, 1] for each of n items.
        """
        histories = histories.rated()
        state = self.state
        z = state.scale.standardise(ratings_or(histories, state.scale.top))
        targets = z - state.b_i[histories.items]
        # Unrated picks say nothing of how kindly a person rates, so their b_u stays 0.
        intercept = float(histories.ratings is not None)

        n_unknowns = state.q.shape[1] + 1
        solutions = np.zeros((len(histories), n_unknowns), np.float32)
        for person in np.flatnonzero(histories.lengths):
            own = slice(histories.indptr[person], histories.indptr[person + 1])
            q = state.q[histories.items[own]]
            a = np.column_stack([q, np.full(len(q), intercept)])
            ridge = state.reg * len(q) * np.eye(n_unknowns)
            solutions[person] = np.linalg.solve(a.T @ a + ridge, a.T @ targets[own])
        return self._ratings(p=solutions[:, :-1], b_u=solutions[:, -1])

    def _ratings(self, p: Array, b_u: Array) -> Array:
        """(people, items). Each term is scaled before the product, which is far larger."""
        state = self.state
        scores = (state.scale.spread * p) @ state.q.T
        scores += state.scale.restore(state.b_i)
        scores += state.scale.spread * b_u[:, None]
        return scores


def initial_factors(counts: Array, factors: int, rng: np.random.Generator) -> Array:
    """Small random factors for each user or item, given the `counts` of their ratings."""
    start = rng.standard_normal((len(counts), factors), np.float32) * np.float32(0.05)
    # One without ratings is never trained, and would keep its noise.
    start[counts == 0] = 0
    return start
