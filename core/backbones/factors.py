"""Scoring and folding in for rating models that come down to biases and a dot product."""

from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Shape
from ..data.histories import Histories
from .base import RatingBackbone
from .ratings import ratings_or


class BiasedFactors(RatingBackbone):
    """rating(u, i) = mean + spread·(b_u + b_i + p_u·q_i), with p (users, factors) and q (items, factors)."""

    folds_in = True

    @classmethod
    def defaults(cls, shape: Shape) -> dict[str, Any]:
        """Factors that start near 0 do nothing for many epochs on small data, which must not pass for the end."""
        return {"patience": int(np.clip(2e6 / shape.rows, 10, 50))}

    def predict(self, users: Array, items: Array) -> Array:
        p, q, b_u, b_i, (mean, spread, _) = (
            self.arrays[name] for name in ("p", "q", "b_u", "b_i", "scale")
        )
        return mean + spread * (b_u[users] + b_i[items] + np.einsum("nf,nf->n", p[users], q[items]))

    def score(self, users: Array, histories: Histories) -> Array:
        return self._ratings(self.arrays["p"][users], self.arrays["b_u"][users])

    def fold_in(self, histories: Histories) -> Array:
        """The training loss, minimised exactly over (p_u, b_u). Unrated picks say nothing of b_u, which stays 0."""
        q, b_i, (mean, spread, top), (reg,) = (
            self.arrays[name] for name in ("q", "b_i", "scale", "reg")
        )
        targets = (ratings_or(histories, top) - mean) / spread - b_i[histories.items]
        solved = np.zeros((len(histories), q.shape[1] + 1), np.float32)
        for person in np.flatnonzero(histories.lengths):
            own = slice(*histories.indptr[person : person + 2])
            a = np.c_[
                q[histories.items[own]],
                np.full(histories.lengths[person], float(histories.ratings is not None)),
            ]
            solved[person] = np.linalg.solve(
                a.T @ a + reg * len(a) * np.eye(a.shape[1]), a.T @ targets[own]
            )
        return self._ratings(solved[:, :-1], solved[:, -1])

    def _ratings(self, p: Array, b_u: Array) -> Array:
        mean, spread, _ = self.arrays["scale"]
        scores = (spread * p) @ self.arrays["q"].T
        scores += mean + spread * self.arrays["b_i"]
        scores += spread * b_u[:, None]
        return scores


def small_factors(counts: Array, factors: int, rng: np.random.Generator) -> Array:
    """A random start for each row that has `counts`. The others will never be trained, and stay 0."""
    return (
        rng.standard_normal((len(counts), factors), np.float32)
        * np.float32(0.05)
        * (counts > 0)[:, None]
    )
