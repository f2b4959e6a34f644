"""Non-negative factorisation of the observed ratings (Luo et al., 2014)."""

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

FOLD_IN_STEPS = 50


class NmfOptions(EpochOptions, frozen=True):
    factors: Annotated[PositiveInt, Search(4, 64)] = 32
    reg: Annotated[PositiveFloat, Search(0.01, 0.3)] = 0.13
    check_every: PositiveInt = 2


class Nmf(Iterative, RatingBackbone):
    """r(u, i) = p_u·q_i with p, q ≥ 0. Each epoch p_uf ← p_uf·Σ_i q_if·r / (Σ_i q_if·r̂ + reg·n_u·p_uf); then q alike.

    r is the rating above `floor` in standard deviations, where `floor` lies one of those below the lowest rating.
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
        rows = Triples.of(data.histories, rng)
        lift = 1 - rows.z.min()
        r, reg = rows.z + lift, np.float32(options.reg)
        scale = np.array([rows.mean - lift * rows.spread, rows.spread, rows.top], np.float32)
        p, q = (
            (rng.uniform(0, 2, (n, options.factors)) * np.sqrt(r.mean() / options.factors)).astype(
                np.float32
            )
            for n in (len(data.histories), data.n_items)
        )
        while True:
            for own, other, counts, a, b in (
                (rows.users, rows.items, data.histories.lengths, p, q),
                (rows.items, rows.users, data.popularity, q, p),
            ):
                _update(own, other, r, a, b, reg)
                a[counts == 0] = a.mean(axis=0)
            yield {
                "p": p,
                "q": q,
                "typical": p.mean(axis=0),
                "scale": scale,
                "reg": np.array([reg]),
            }

    def predict(self, users: Array, items: Array) -> Array:
        floor, spread, _ = self.arrays["scale"]
        return floor + spread * np.einsum(
            "nf,nf->n", self.arrays["p"][users], self.arrays["q"][items]
        )

    def score(self, users: Array, histories: Histories) -> Array:
        return self._ratings(self.arrays["p"][users])

    def fold_in(self, histories: Histories) -> Array:
        floor, spread, top = self.arrays["scale"]
        r = np.maximum(0, (ratings_or(histories, top) - floor) / spread).astype(np.float32)
        p, q = (
            np.tile(np.array(self.arrays["typical"]), (len(histories), 1)),
            self.arrays["q"][histories.items],
        )
        owners, rows = histories.owners.astype(np.int32), np.arange(len(r), dtype=np.int32)
        for _ in range(FOLD_IN_STEPS):
            _update(owners, rows, r, p, q, self.arrays["reg"][0])
        return self._ratings(p)

    def _ratings(self, p: Array) -> Array:
        floor, spread, _ = self.arrays["scale"]
        return floor + (spread * p) @ self.arrays["q"].T


@njit(cache=True, nogil=True, fastmath=True)
def _update(own: Array, other: Array, r: Array, p: Array, q: Array, reg: float) -> None:
    """One multiplicative update of the rows of p that have ratings."""
    top, bottom = np.zeros_like(p), np.zeros_like(p)
    for row in range(len(r)):
        u, i = own[row], other[row]
        guess = np.float32(0)
        for f in range(p.shape[1]):
            guess += p[u, f] * q[i, f]
        for f in range(p.shape[1]):
            top[u, f] += q[i, f] * r[row]
            bottom[u, f] += q[i, f] * guess + reg * p[u, f]
    for u in range(len(p)):
        for f in range(p.shape[1]):
            if bottom[u, f] > 0:
                p[u, f] *= top[u, f] / bottom[u, f]
