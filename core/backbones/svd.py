"""Biased matrix factorisation of the observed ratings (Funk's SVD)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numba import njit
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from ..arrays import Array
from ..data.dataset import Shape, Training
from .base import Search
from .factors import BiasedFactors, small_factors
from .iterative import Arrays, EpochOptions, Iterative
from .ratings import Triples, penalties


class SvdOptions(EpochOptions, frozen=True):
    factors: Annotated[PositiveInt, Search(8, 128)] = 64
    rate: Annotated[PositiveFloat, Search(0.002, 0.03)] = 0.01
    reg: Annotated[PositiveFloat, Search(0.01, 0.3)] = 0.06
    shrink: Annotated[NonNegativeFloat, Search(0, 20)] = 5


class Svd(Iterative, BiasedFactors):
    """z(u, i) = b_u + b_i + p_u·q_i, by SGD on the rated pairs.

    Each adds (z − ẑ)² + reg·(b_u² + ‖p_u‖²) + (reg + shrink / n_i)·(b_i² + ‖q_i‖²), the item having n_i ratings.
    """

    name = "svd"
    title = "SVD"
    summary = "Predicts ratings from a few hidden tastes per user and item."
    options = SvdOptions

    @classmethod
    def seconds(cls, shape: Shape) -> float:
        return 1 + shape.rows * 1.5e-5

    @classmethod
    def learn(cls, data: Training, options: SvdOptions, start: Arrays | None) -> Iterator[Arrays]:
        rng = np.random.default_rng(options.seed)
        rows = Triples.of(data.histories, rng)
        p, q = (
            small_factors(counts, options.factors, rng)
            for counts in (data.histories.lengths, data.popularity)
        )
        b_u, b_i = np.zeros(len(p), np.float32), np.zeros(len(q), np.float32)
        rate, reg = np.float32(options.rate), np.float32(options.reg)
        reg_i = penalties(options.reg, options.shrink, data.popularity)
        while True:
            _epoch(rows.users, rows.items, rows.z, p, q, b_u, b_i, rate, reg, reg_i)
            yield {
                "p": p,
                "q": q,
                "b_u": b_u,
                "b_i": b_i,
                "scale": rows.scale,
                "reg": np.array([reg]),
            }


@njit(cache=True, nogil=True, fastmath=True)
def _epoch(
    users: Array,
    items: Array,
    z: Array,
    p: Array,
    q: Array,
    b_u: Array,
    b_i: Array,
    rate: float,
    reg: float,
    reg_i: Array,
) -> None:
    for row in range(len(z)):
        u, i = users[row], items[row]
        penalty = reg_i[i]
        error = z[row] - b_u[u] - b_i[i]
        for f in range(p.shape[1]):
            error -= p[u, f] * q[i, f]
        b_u[u] += rate * (error - reg * b_u[u])
        b_i[i] += rate * (error - penalty * b_i[i])
        for f in range(p.shape[1]):
            p_f, q_f = p[u, f], q[i, f]
            p[u, f] = p_f + rate * (error * q_f - reg * p_f)
            q[i, f] = q_f + rate * (error * p_f - penalty * q_f)
