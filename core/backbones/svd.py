"""Biased matrix factorisation of the observed ratings (Funk's SVD)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numba import njit
from pydantic import PositiveFloat, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape, Training
from ..data.histories import Histories
from .base import RatingBackbone, Search
from .iterative import Arrays, EpochOptions, Iterative
from .ratings import Triples, ratings_or


class SvdOptions(EpochOptions, frozen=True):
    factors: Annotated[PositiveInt, Search(8, 128)] = 64
    rate: Annotated[PositiveFloat, Search(0.002, 0.03)] = 0.01
    reg: Annotated[PositiveFloat, Search(0.01, 0.3)] = 0.08


class Svd(Iterative, RatingBackbone):
    """z(u, i) = b_u + b_i + p_u·q_i, by SGD on Σ (z − ẑ)² + reg·(b_u² + b_i² + ‖p_u‖² + ‖q_i‖²) over rated pairs."""

    name = "svd"
    title = "SVD"
    summary = "Predicts ratings from a few hidden tastes per user and item."
    options = SvdOptions
    folds_in = True

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 1 + shape.rows * 1.5e-5

    @classmethod
    def learn(cls, data: Training, options: SvdOptions, start: Arrays | None) -> Iterator[Arrays]:
        rng = np.random.default_rng(options.seed)
        rows = Triples.of(data.histories, rng)
        p, q = (
            rng.standard_normal((len(counts), options.factors), np.float32) * np.float32(0.05) * (counts > 0)[:, None]
            for counts in (data.histories.lengths, data.popularity)
        )
        b_u, b_i = np.zeros(len(p), np.float32), np.zeros(len(q), np.float32)
        rate, reg = np.float32(options.rate), np.float32(options.reg)
        while True:
            _epoch(rows.users, rows.items, rows.z, p, q, b_u, b_i, rate, reg)
            yield {"p": p, "q": q, "b_u": b_u, "b_i": b_i, "scale": rows.scale, "reg": np.array([reg])}

    def predict(self, users: Array, items: Array) -> Array:
        p, q, b_u, b_i, (mean, spread, _) = (self.arrays[name] for name in ("p", "q", "b_u", "b_i", "scale"))
        return mean + spread * (b_u[users] + b_i[items] + np.einsum("nf,nf->n", p[users], q[items]))

    def score(self, users: Array, histories: Histories) -> Array:
        return self._ratings(self.arrays["p"][users], self.arrays["b_u"][users])

    def fold_in(self, histories: Histories) -> Array:
        """The training loss, minimised exactly over (p_u, b_u). Unrated picks say nothing of b_u, which stays 0."""
        q, b_i, (mean, spread, top), (reg,) = (self.arrays[name] for name in ("q", "b_i", "scale", "reg"))
        targets = (ratings_or(histories, top) - mean) / spread - b_i[histories.items]
        solved = np.zeros((len(histories), q.shape[1] + 1), np.float32)
        for person in np.flatnonzero(histories.lengths):
            own = slice(*histories.indptr[person : person + 2])
            a = np.c_[q[histories.items[own]], np.full(histories.lengths[person], float(histories.ratings is not None))]
            solved[person] = np.linalg.solve(a.T @ a + reg * len(a) * np.eye(a.shape[1]), a.T @ targets[own])
        return self._ratings(solved[:, :-1], solved[:, -1])

    def _ratings(self, p: Array, b_u: Array) -> Array:
        mean, spread, _ = self.arrays["scale"]
        scores = (spread * p) @ self.arrays["q"].T
        scores += mean + spread * self.arrays["b_i"]
        scores += spread * b_u[:, None]
        return scores


@njit(cache=True, nogil=True, fastmath=True)
def _epoch(
    users: Array, items: Array, z: Array, p: Array, q: Array, b_u: Array, b_i: Array, rate: float, reg: float
) -> None:
    for row in range(len(z)):
        u, i = users[row], items[row]
        error = z[row] - b_u[u] - b_i[i]
        for f in range(p.shape[1]):
            error -= p[u, f] * q[i, f]
        b_u[u] += rate * (error - reg * b_u[u])
        b_i[i] += rate * (error - reg * b_i[i])
        for f in range(p.shape[1]):
            p_f, q_f = p[u, f], q[i, f]
            p[u, f] = p_f + rate * (error * q_f - reg * p_f)
            q[i, f] = q_f + rate * (error * p_f - reg * q_f)
